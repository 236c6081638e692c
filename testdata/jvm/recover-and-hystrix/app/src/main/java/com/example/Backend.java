package com.example;

import com.netflix.hystrix.contrib.javanica.annotation.*;
import org.springframework.retry.annotation.*;
import org.springframework.stereotype.Service;
import org.springframework.web.client.*;

@Service
@EnableRetry
class Backend {
    private final RestTemplate rest = new RestTemplate();

    @Retryable(maxAttempts = 2)
    String rates(String day) {
        return rest.getForObject("http://rates:9000/" + day, String.class);
    }

    @Recover
    String cached(HttpServerErrorException error, String day) {
        return "[]";
    }

    @HystrixCommand(commandProperties = @HystrixProperty(name = "execution.isolation.thread.timeoutInMilliseconds", value = "500"))
    String stock() {
        return new RestTemplate().getForObject("http://stock:9000/", String.class);
    }
}
