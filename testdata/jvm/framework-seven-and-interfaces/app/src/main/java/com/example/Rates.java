package com.example;

import org.springframework.resilience.annotation.Retryable;
import org.springframework.web.service.annotation.*;

@HttpExchange("/rates")
interface Rates {
    @GetExchange("/today")
    @Retryable(maxRetries = 2, jitter = 100)
    String today();
}
