package com.example;

import java.time.Duration;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.cloud.gateway.route.builder.RouteLocatorBuilder;
import org.springframework.context.annotation.*;
import org.springframework.http.HttpMethod;

@Configuration
class Routes {
    @Bean
    RouteLocator routes(RouteLocatorBuilder builder) {
        return builder.routes()
            .route("stock", r -> r.path("/stock/**")
                .filters(f -> f.retry(c -> c.setRetries(4).setMethods(HttpMethod.GET, HttpMethod.PUT)))
                .uri("http://stock:9000"))
            .route(r -> r.path("/news/**").filters(f -> f.retry(1)).uri("http://news:9000"))
            .build();
    }
}
