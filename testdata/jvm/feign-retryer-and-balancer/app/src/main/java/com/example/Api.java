package com.example;

import java.util.UUID;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.web.bind.annotation.*;

@RestController
class Api {
    @Autowired Rates rates;
    @Autowired Stock stock;

    @PostMapping("/quote")
    String quote() {
        return rates.quote(UUID.randomUUID().toString());
    }

    @GetMapping("/stock")
    String stock() {
        return stock.levels();
    }
}
