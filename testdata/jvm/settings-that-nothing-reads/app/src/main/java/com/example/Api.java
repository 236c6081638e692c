package com.example;

import org.springframework.retry.annotation.*;
import org.springframework.web.client.RestClient;
import org.springframework.web.bind.annotation.*;

@RestController
@EnableRetry
record Api(RestClient.Builder builder) {
    @GetMapping("/rates")
    @Retryable(maxAttempts = 2, backoff = @Backoff(delay = 100, random = true))
    String rates() {
        return builder.build().get().uri(uri -> uri.scheme("http").host("rates").port(9000).path("/today").build()).retrieve().body(String.class);
    }
}
