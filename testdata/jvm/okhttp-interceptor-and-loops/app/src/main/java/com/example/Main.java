package com.example;

import com.sun.net.httpserver.*;
import java.io.IOException;
import java.net.*;
import java.util.List;
import java.util.concurrent.TimeUnit;
import okhttp3.*;

public class Main {
    static final OkHttpClient PLAIN = new OkHttpClient.Builder().readTimeout(0, TimeUnit.SECONDS).build();
    static final OkHttpClient RETRYING = new OkHttpClient.Builder().addInterceptor(new Again()).build();

    static class Rates implements HttpHandler {
        public void handle(HttpExchange exchange) throws IOException {
            RETRYING.newCall(new Request.Builder().url("http://rates:9000/").build()).execute();
        }
    }

    static void each(List<String> ids) {
        for (String id : ids) {
            try {
                PLAIN.newCall(new Request.Builder().url("http://stock:9000/" + id).build()).execute();
                return;
            } catch (IOException e) {
                System.err.println(e);
            }
        }
    }

    static void news(HttpExchange exchange) throws Exception {
        int attempt = 0;
        while (true) {
            try {
                HttpURLConnection connection = (HttpURLConnection) new URL("http://news:9000/").openConnection();
                connection.setReadTimeout(1000);
                connection.getInputStream().readAllBytes();
                return;
            } catch (IOException e) {
                if (++attempt >= 4) throw e;
                TimeUnit.MILLISECONDS.sleep(100L << attempt);
            }
        }
    }

    public static void main(String[] args) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(8080), 0);
        server.createContext("/rates", new Rates());
        server.createContext("/stock", exchange -> each(List.of("a", "b")));
        server.createContext("/news", Main::news);
    }
}
