package com.example;

import org.springframework.boot.context.properties.ConfigurationProperties;

@lombok.Data
@ConfigurationProperties(prefix = "mail")
public class Mail {
    private String host;
    private int port = 9000;
}
