package com.example

import org.springframework.context.annotation.*
import org.springframework.http.client.SimpleClientHttpRequestFactory
import org.springframework.web.bind.annotation.*
import org.springframework.web.client.RestTemplate
import org.springframework.web.client.getForObject

@Configuration
class Clients {
    @Bean
    fun rest() = RestTemplate(SimpleClientHttpRequestFactory().apply { setReadTimeout(2_000) })
}

@RestController
@RequestMapping("/api")
class Api(private val rest: RestTemplate) {
    @GetMapping("/rates")
    fun rates(): String {
        repeat(ATTEMPTS) {
            runCatching { rest.getForObject<String>("http://rates:9000/") }
                .onSuccess { return it }
                .onFailure { Thread.sleep(200) }
        }
        return "none"
    }

    @GetMapping("/stock")
    suspend fun stock(): String = retrying(times = 5) { rest.getForObject<String>("http://stock:9000/") }

    @GetMapping("/news")
    fun news(ids: List<String>) {
        ids.forEach { id -> runCatching { rest.getForObject<String>("http://news:9000/$id") } }
    }

    companion object {
        const val ATTEMPTS = 4
    }
}
