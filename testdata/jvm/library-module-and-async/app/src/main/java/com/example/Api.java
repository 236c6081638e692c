package com.example;

import com.example.common.Mailer;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.web.bind.annotation.*;

@RestController
@EnableAsync
record Api(Mailer mailer) {
    @PostMapping("/signup")
    void signup() {
        mailer.welcome();
    }
}
