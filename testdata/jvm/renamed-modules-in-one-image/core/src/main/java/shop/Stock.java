package shop;

import org.springframework.stereotype.Service;
import org.springframework.web.client.RestTemplate;

@Service
public class Stock {
    private final RestTemplate client = new RestTemplate();

    public String level() {
        return client.getForObject("http://stock:9000/level", String.class);
    }
}
