package com.example;

import java.time.Duration;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.actuate.health.*;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.http.client.*;
import org.springframework.context.annotation.Bean;
import org.springframework.web.client.RestTemplate;

@SpringBootApplication
public class App {
    public static void main(String[] args) {
        SpringApplication.run(App.class, args);
    }

    @Bean
    HealthIndicator ratesHealthIndicator() {
        var settings = ClientHttpRequestFactorySettings.defaults().withReadTimeout(Duration.ofSeconds(90));
        var rest = new RestTemplate(ClientHttpRequestFactoryBuilder.detect().build(settings));
        return () -> Health.up().withDetail("rates", rest.getForObject("http://rates:9000/", String.class)).build();
    }
}
