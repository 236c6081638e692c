package com.example;

import org.springframework.web.client.RestTemplate;

public class Probe {
    public static void main(String[] args) {
        new RestTemplate().getForObject("http://manual:9000/", String.class);
    }
}
