package com.example;

import io.netty.handler.timeout.ReadTimeoutHandler;
import org.springframework.context.annotation.*;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.client.support.WebClientAdapter;
import org.springframework.web.service.invoker.HttpServiceProxyFactory;
import reactor.netty.http.client.HttpClient;

@Configuration
@EnableResilientMethods
class Clients {
    @Bean
    Rates rates(WebClient.Builder builder) {
        HttpClient http = HttpClient.create().doOnConnected(connection -> connection.addHandlerLast(new ReadTimeoutHandler(5)));
        WebClient web = builder.baseUrl("http://rates:9000").clientConnector(new ReactorClientHttpConnector(http)).build();
        return HttpServiceProxyFactory.builderFor(WebClientAdapter.create(web)).build().createClient(Rates.class);
    }

    @Bean
    News news() {
        return new retrofit2.Retrofit.Builder().baseUrl("http://news:9000/").build().create(News.class);
    }
}
