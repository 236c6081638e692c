package shop;

import org.springframework.web.client.RestTemplate;

public class Feed {
    public String read() {
        return new RestTemplate().getForObject("https://feed.example.net/all", String.class);
    }
}
