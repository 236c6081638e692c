package integration;

import org.hamcrest.MatcherAssert;
import org.springframework.web.client.RestTemplate;

public class Main {
    public static void main(String[] args) {
        new RestTemplate().getForObject("https://staging.example.net/levels", String.class);
    }
}
