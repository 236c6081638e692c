package com.example;

import org.springframework.http.*;
import org.springframework.web.client.*;
import org.springframework.web.bind.annotation.*;

@RestController
class Api {
    @ResponseStatus(HttpStatus.NOT_FOUND)
    static class Absent extends RuntimeException {}

    private final RestTemplate rest = new RestTemplate();

    @GetMapping({"/handled", "/raised"})
    String rates() {
        return rest.postForObject("http://rates:9000/query", "", String.class);
    }

    @GetMapping("/annotated")
    String annotated() {
        try {
            return rates();
        } catch (RestClientException e) {
            throw new Absent();
        }
    }

    @ExceptionHandler(HttpServerErrorException.class)
    ResponseEntity<String> failed(Exception error) {
        return ResponseEntity.status(424).body("rates failed");
    }
}
