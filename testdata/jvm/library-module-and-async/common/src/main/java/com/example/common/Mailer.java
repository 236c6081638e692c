package com.example.common;

import org.springframework.scheduling.annotation.Async;
import org.springframework.stereotype.Service;
import org.springframework.web.client.RestClient;

@Service
public class Mailer {
    private final RestClient client = RestClient.create("http://mail:9000");

    @Async
    public void welcome() {
        client.post().uri("/messages").retrieve().toBodilessEntity();
    }
}
