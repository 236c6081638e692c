package shop;

import java.net.URI;
import java.net.http.*;
import org.springframework.retry.annotation.Retryable;

public class Lookup {
    private final HttpClient http = HttpClient.newHttpClient();

    @Retryable(maxAttempts = 4)
    public String find() throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://users/all")).PUT(HttpRequest.BodyPublishers.noBody()).build();
        return http.send(request, HttpResponse.BodyHandlers.ofString()).body();
    }
}
