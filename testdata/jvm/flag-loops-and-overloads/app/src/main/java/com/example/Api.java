package com.example;

import java.net.URI;
import org.springframework.web.client.*;
import org.springframework.web.bind.annotation.*;

@RestController
class Api {
    private final RestTemplate rest = new RestTemplate();

    @GetMapping("/flag")
    void flag() {
        boolean done = false;
        int failures = 0;
        while (!done && failures < 5) {
            try {
                rest.delete("http://flag:9000/");
                done = true;
            } catch (RestClientException e) {
                failures++;
            }
        }
    }

    @GetMapping("/null")
    Object untilAnswered() {
        Object answer = null;
        for (int tries = 0; answer == null && tries < 3; tries++) {
            try {
                answer = rest.getForEntity("http://rates:9000/", String.class);
            } catch (HttpServerErrorException e) {
                System.err.println(e);
            }
        }
        return answer;
    }

    @GetMapping("/pages")
    void pages() {
        String next = "0";
        do {
            next = fetch("http://pages:9000/" + next);
        } while (next != null);
    }

    String fetch(URI url) {
        return rest.getForObject(url, String.class);
    }

    String fetch(String url) {
        return fetch(URI.create(url));
    }
}
