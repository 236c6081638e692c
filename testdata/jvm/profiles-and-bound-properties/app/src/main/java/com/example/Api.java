package com.example;

import jakarta.annotation.PostConstruct;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.web.client.*;
import org.springframework.web.bind.annotation.*;

@RestController
@RequestMapping("/api")
@lombok.RequiredArgsConstructor
class Api {
    private final Clients clients;
    private final Mail mail;
    private final RestClient.Builder builder;
    private RestTemplate rest;

    @PostConstruct
    void connect() {
        var factory = new SimpleClientHttpRequestFactory();
        factory.setReadTimeout(clients.rates().timeout());
        rest = new RestTemplate(factory);
    }

    @GetMapping("/rates")
    String rates() {
        return rest.getForObject(clients.rates().url() + "/today", String.class);
    }

    @PostMapping("/mail")
    void mail(@RequestBody String text) {
        builder.build().post().uri("http://" + mail.getHost() + ":" + mail.getPort() + "/send").body(text).retrieve().toBodilessEntity();
    }
}
