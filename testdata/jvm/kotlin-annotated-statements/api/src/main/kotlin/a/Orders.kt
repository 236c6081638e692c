package a

import org.springframework.web.bind.annotation.*
import org.springframework.web.client.RestTemplate

@Retention(AnnotationRetention.RUNTIME)
annotation class Audited

@RestController
class Orders {
  private val importer = RestTemplate()

  @GetMapping("/orders")
  fun orders(): String? {
    var tries = 0
    while (true) {
      try {
        @Suppress("UNCHECKED_CAST")
        return importer.getForObject("http://payments:9000/balance", String::class.java)
      } catch (e: Exception) {
        if (tries >= 2) throw e
        tries++
      }
    }
  }
}
