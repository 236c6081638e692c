package com.example;

import org.springframework.cloud.openfeign.FeignClient;
import org.springframework.web.bind.annotation.*;

@FeignClient("stock")
interface Stock {
    @RequestMapping(method = RequestMethod.GET, value = "/levels")
    String levels();
}
