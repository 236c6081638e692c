package shop;

import org.springframework.stereotype.Service;
import org.springframework.web.client.RestTemplate;

@Service
public class HttpOrders implements Orders {
    private final RestTemplate rest = new RestTemplate();

    public String mine() {
        return rest.getForObject("http://orders/mine", String.class);
    }
}
