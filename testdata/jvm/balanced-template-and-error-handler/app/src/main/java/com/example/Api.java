package com.example;

import java.util.concurrent.*;
import io.github.resilience4j.timelimiter.annotation.TimeLimiter;
import org.springframework.cloud.client.loadbalancer.LoadBalanced;
import org.springframework.context.annotation.*;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.util.backoff.FixedBackOff;
import org.springframework.web.client.*;
import org.springframework.web.bind.annotation.*;

@Configuration
class Beans {
    @Bean @LoadBalanced RestTemplate rest() { return new RestTemplate(); }
    @Bean DefaultErrorHandler errors() { return new DefaultErrorHandler(new FixedBackOff(1000L, 2)); }
}

@RestController
class Api {
    @org.springframework.beans.factory.annotation.Autowired private RestTemplate rest;
    @GetMapping("/a") String a() { return rest.getForObject("http://a/x", String.class); }
    @TimeLimiter(name = "slow") @GetMapping("/b") CompletableFuture<String> b() { return CompletableFuture.supplyAsync(() -> new RestTemplate().getForObject("http://b/x", String.class)); }
    @KafkaListener(topics = "t") void on(String m) { rest.postForObject("http://c/x", m, String.class); }
}
