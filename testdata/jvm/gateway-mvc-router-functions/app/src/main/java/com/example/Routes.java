package com.example;

import static org.springframework.cloud.gateway.server.mvc.filter.BeforeFilterFunctions.uri;
import static org.springframework.cloud.gateway.server.mvc.filter.CircuitBreakerFilterFunctions.circuitBreaker;
import static org.springframework.cloud.gateway.server.mvc.filter.RetryFilterFunctions.retry;
import static org.springframework.cloud.gateway.server.mvc.handler.GatewayRouterFunctions.route;
import static org.springframework.cloud.gateway.server.mvc.handler.HandlerFunctions.http;

import org.springframework.context.annotation.*;
import org.springframework.web.servlet.function.*;

@Configuration
class Routes {
    @Bean
    RouterFunction<ServerResponse> orders() {
        return route("orders").GET("/orders/**", http()).before(uri("http://orders:9000")).filter(retry(3)).build();
    }

    @Bean
    RouterFunction<ServerResponse> stock() {
        return route("stock").route(RequestPredicates.path("/stock"), http("http://stock:9000")).filter(circuitBreaker("stock")).build();
    }
}
