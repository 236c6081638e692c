import org.springframework.retry.annotation.*;
import org.springframework.stereotype.*;
import org.springframework.web.client.*;
@Retryable(maxAttempts = 4, retryFor = HttpServerErrorException.class)
@interface Again {}

@EnableRetry
@Service
class A {
    RestTemplate t = new RestTemplate();

    @Again
    public void f() {
        t.postForObject("http://x/orders", 1, String.class);
    }
}
