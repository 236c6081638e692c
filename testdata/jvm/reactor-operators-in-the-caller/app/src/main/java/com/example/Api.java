package com.example;

import java.time.Duration;
import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;
import org.springframework.web.bind.annotation.*;

@RestController
record Api(Backend backend) {
    private static final Duration LIMIT = Duration.ofSeconds(2);

    @GetMapping("/both")
    Mono<String> both() {
        Mono<String> rates = backend.get("rates");
        Mono<String> stock = backend.get("stock");
        return Mono.zip(rates.timeout(LIMIT).retryWhen(Retry.backoff(2, LIMIT).filter(Backend.Busy.class::isInstance)), stock).map(Object::toString);
    }

    @GetMapping("/hidden")
    Mono<String> hidden() {
        return backend.get("news").timeout(LIMIT).onErrorResume(e -> Mono.just("")).retry(3);
    }

    @GetMapping("/rethrown")
    Mono<String> rethrown() {
        return backend.get("news").timeout(LIMIT).onErrorResume(e -> Mono.error(new IllegalStateException(e))).retry(3);
    }
}
