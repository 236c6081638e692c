package com.example;

import org.springframework.web.client.RestTemplate;

class AppIT {
    void answers() {
        new RestTemplate().getForObject("http://staging:9000/", String.class);
    }
}
