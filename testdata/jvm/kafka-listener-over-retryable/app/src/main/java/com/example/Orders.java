package com.example;

import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.retry.annotation.EnableRetry;
import org.springframework.stereotype.Component;

@Component
@EnableRetry
record Orders(Billing billing) {
    @KafkaListener(topics = "orders")
    void onOrder(String order) {
        billing.charge(order);
    }
}
