package service;

import org.springframework.web.client.RestTemplate;

public class Main {
    public static void main(String[] args) {
        new RestTemplate().getForObject("https://stock.example.net/levels", String.class);
    }
}
