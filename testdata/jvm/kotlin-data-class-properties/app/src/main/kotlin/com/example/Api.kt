package com.example

import io.github.resilience4j.retry.annotation.Retry
import org.springframework.beans.factory.annotation.Value
import org.springframework.boot.context.properties.ConfigurationProperties
import org.springframework.boot.web.client.RestTemplateBuilder
import org.springframework.stereotype.Service
import org.springframework.web.bind.annotation.*
import org.springframework.web.client.*
import java.time.Duration

@ConfigurationProperties("rates")
data class Props(val url: String, val tries: Int = 2, val timeout: Duration = Duration.ofSeconds(1))

@Service
class Backend(builder: RestTemplateBuilder, private val props: Props) {
    private val rest = builder.rootUri(props.url).readTimeout(props.timeout).build()

    fun rates(): String? {
        var attempt = 0
        while (true) {
            try {
                return rest.getForObject("/x", String::class.java)
            } catch (e: HttpServerErrorException) {
                if (++attempt >= props.tries) throw e
                Thread.sleep(100L * attempt)
            }
        }
    }

    @Retry(name = "stock")
    fun stock() = rest.getForObject("http://stock:9000/", String::class.java)
}

@RestController
class Api(val backend: Backend) {
    @GetMapping("/rates")
    fun rates() = backend.rates()

    @GetMapping("/stock")
    fun stock(): String? = when (val s = backend.stock()) {
        null -> "none"
        else -> s
    }
}
