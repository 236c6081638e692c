package com.example;

import org.springframework.http.*;
import org.springframework.retry.annotation.*;
import org.springframework.stereotype.Service;
import org.springframework.web.client.RestTemplate;

@Service
class HttpBilling implements Billing {
    private final RestTemplate rest = new RestTemplate();

    @Retryable(maxAttemptsExpression = "${billing.attempts:3}", backoff = @Backoff(200))
    public void charge(String order) {
        rest.exchange("http://payments:9000/charges", HttpMethod.POST, new HttpEntity<>(order, new HttpHeaders()), String.class);
    }
}
