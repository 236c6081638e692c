import org.springframework.boot.web.client.RestTemplateBuilder
import org.springframework.http.HttpEntity
import org.springframework.http.HttpHeaders
import org.springframework.http.HttpMethod
import org.springframework.http.HttpStatus
import org.springframework.stereotype.Service
import org.springframework.web.client.HttpClientErrorException

class Prompt(val model: String, val messages: List<String>)

@Service
class Assistant(builder: RestTemplateBuilder) {
  private val http = builder.build()

  fun answer(question: String): String? {
    val request = HttpEntity(Prompt(model = "small", messages = listOf(question)), HttpHeaders())
    return whileThrottled {
      http.exchange("https://models.example/v1/messages", HttpMethod.POST, request, String::class.java).body
    }
  }
  fun inFrench(text: String) = http.postForObject("https://words.example/v2/translate", text, String::class.java)

  fun order(item: String) = http.postForObject("https://shop.example/orders", item, String::class.java)

  private fun <T> whileThrottled(send: () -> T): T {
    repeat(3) {
      try {
        return send()
      } catch (e: HttpClientErrorException) {
        if (e.statusCode != HttpStatus.TOO_MANY_REQUESTS) throw e
      }
    }
    error("throttled")
  }
}
