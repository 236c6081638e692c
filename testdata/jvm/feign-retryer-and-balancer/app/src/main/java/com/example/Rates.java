package com.example;

import feign.*;
import feign.codec.ErrorDecoder;
import org.springframework.cloud.openfeign.FeignClient;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.*;

@FeignClient(name = "rates", url = "http://rates:9000", configuration = Rates.Settings.class)
interface Rates {
    @PostMapping("/quotes")
    String quote(@RequestHeader("Idempotency-Key") String key);

    class Settings {
        @Bean
        Retryer retryer() {
            return new Retryer.Default(100, 1000, 3);
        }

        @Bean
        ErrorDecoder decoder() {
            return (method, response) -> {
                switch (response.status()) {
                    case 502:
                    case 503:
                        return new RetryableException(response.status(), "busy", null, 0L, response.request());
                    default:
                        return FeignException.errorStatus(method, response);
                }
            };
        }
    }
}
