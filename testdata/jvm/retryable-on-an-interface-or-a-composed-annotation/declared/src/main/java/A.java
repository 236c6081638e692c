import org.springframework.retry.annotation.*;
import org.springframework.stereotype.*;
import org.springframework.web.client.*;
interface P {
    @Retryable(maxAttempts = 4, retryFor = HttpServerErrorException.class) void f();
}

@EnableRetry
@Service
class A implements P {
    RestTemplate t = new RestTemplate();

    public void f() {
        t.postForObject("http://x/orders", 1, String.class);
    }
}
