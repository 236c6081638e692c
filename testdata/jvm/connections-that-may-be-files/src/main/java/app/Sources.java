package app;

import java.io.*;
import java.net.*;

public class Sources {
    public static void main(String[] words) {}

    InputStream anywhere(URL place) throws IOException {
        URLConnection source = place.openConnection();
        return source.getInputStream();
    }

    int remote(URL place) throws IOException {
        HttpURLConnection source = (HttpURLConnection) place.openConnection();
        return source.getResponseCode();
    }

    InputStream feed() throws IOException {
        return new URL("https://feed.example.net/").openConnection().getInputStream();
    }
}
