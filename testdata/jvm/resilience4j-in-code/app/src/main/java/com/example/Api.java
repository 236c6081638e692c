package com.example;

import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.core.IntervalFunction;
import io.github.resilience4j.decorators.Decorators;
import io.github.resilience4j.retry.*;
import java.time.Duration;
import java.util.function.Supplier;
import org.springframework.boot.web.client.RestTemplateBuilder;
import org.springframework.retry.support.RetryTemplate;
import org.springframework.web.client.*;
import org.springframework.web.bind.annotation.*;

@RestController
class Api {
    private final RestTemplate rest = new RestTemplateBuilder().readTimeout(Duration.ofSeconds(1)).build();
    private final Retry retry = Retry.of("rates", RetryConfig.custom()
        .maxAttempts(4)
        .intervalFunction(IntervalFunction.ofExponentialRandomBackoff(100, 2))
        .retryOnException(e -> e instanceof HttpServerErrorException)
        .build());
    private final CircuitBreaker breaker = CircuitBreaker.ofDefaults("rates");
    private final RetryTemplate template = RetryTemplate.builder().maxAttempts(2).fixedBackoff(100).retryOn(HttpServerErrorException.class).build();
    private final RetryRegistry registry;

    Api(RetryRegistry registry) {
        this.registry = registry;
    }

    @GetMapping("/rates")
    String rates() {
        Supplier<String> guarded = Decorators.ofSupplier(this::fetch).withCircuitBreaker(breaker).withRetry(retry).decorate();
        return guarded.get();
    }

    @GetMapping("/plain")
    String plain() {
        return Retry.decorateSupplier(retry, () -> fetch()).get();
    }

    @GetMapping("/stock")
    String stock() {
        return registry.retry("stock").executeSupplier(() -> rest.getForObject("http://stock:9000/", String.class));
    }

    @GetMapping("/news")
    String news() {
        return template.execute(context -> rest.getForObject("http://news:9000/", String.class));
    }

    private String fetch() {
        return rest.getForObject("http://rates:9000/", String.class);
    }
}
