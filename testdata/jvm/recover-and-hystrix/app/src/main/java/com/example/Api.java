package com.example;

import io.github.resilience4j.retry.annotation.Retry;
import org.springframework.web.bind.annotation.*;

@RestController
record Api(Backend backend) {
    @Retry(name = "outer")
    @GetMapping("/rates")
    String rates() {
        return backend.rates("today");
    }

    @GetMapping("/stock")
    String stock() {
        return backend.stock();
    }
}
