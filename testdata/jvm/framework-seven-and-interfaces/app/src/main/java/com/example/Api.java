package com.example;

import java.io.IOException;
import org.apache.http.client.config.RequestConfig;
import org.apache.http.client.methods.HttpGet;
import org.apache.http.impl.client.*;
import org.springframework.web.bind.annotation.*;

@RestController
record Api(Rates rates, News news) {
    private static final CloseableHttpClient APACHE =
        HttpClients.custom().setDefaultRequestConfig(RequestConfig.custom().setConnectTimeout(500).build()).build();

    @GetMapping("/rates")
    String today() {
        return rates.today();
    }

    @GetMapping("/news")
    String latest() throws IOException {
        for (int tries = 0; tries < 3; tries++) {
            var answer = news.latest().execute();
            if (answer.code() != 503) return answer.body();
        }
        return "";
    }

    @GetMapping("/stock")
    void stock() throws IOException {
        try (var answer = APACHE.execute(new HttpGet("http://stock:9000/"))) {
            answer.getStatusLine();
        }
    }
}
