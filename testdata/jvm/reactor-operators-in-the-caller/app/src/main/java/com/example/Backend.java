package com.example;

import org.springframework.http.HttpStatusCode;
import org.springframework.stereotype.Service;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;

@Service
class Backend {
    static class Busy extends RuntimeException {}

    private final WebClient web = WebClient.create();

    Mono<String> get(String host) {
        return web.get().uri("http://" + host + ":9000/").retrieve()
            .onStatus(HttpStatusCode::is5xxServerError, response -> Mono.error(new Busy()))
            .bodyToMono(String.class);
    }
}
