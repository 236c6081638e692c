package shop;

import org.springframework.stereotype.Service;
import org.springframework.web.client.RestClientException;
import org.springframework.web.client.RestTemplate;

@Service
public class Stock {
    private final RestTemplate client = new RestTemplate();

    public void waitUntilReady() throws InterruptedException {
        for (int attempt = 0; attempt < 20; attempt++) {
            try {
                client.getForObject("http://stock:9000/ready", String.class);
                return;
            } catch (RestClientException error) {
                Thread.sleep(500);
            }
        }
    }
}
