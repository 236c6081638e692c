package com.example;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;

@ConfigurationProperties("clients")
public record Clients(Endpoint rates) {
    public record Endpoint(String url, Duration timeout) {}
}
