package example;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;

public class Feeds {
    private final HttpClient client;

    public Feeds(HttpClient client) {
        this.client = client;
    }

    public String news() throws Exception {
        var request = HttpRequest.newBuilder(URI.create("https://api.news.io/latest")).build();
        return client.send(request, BodyHandlers.ofString()).body();
    }

    public String weather() throws Exception {
        var request = HttpRequest.newBuilder(URI.create("https://api.weather.io/now")).build();
        return client.send(limited(request), BodyHandlers.ofString()).body();
    }

    private static HttpRequest limited(HttpRequest request) {
        return request.timeout().isPresent()
                ? request
                : HttpRequest.newBuilder(request, (name, value) -> true).timeout(Duration.ofSeconds(5)).build();
    }
}
