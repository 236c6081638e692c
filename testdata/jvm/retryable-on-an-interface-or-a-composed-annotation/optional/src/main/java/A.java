import java.util.*;
import org.springframework.retry.annotation.*;
import org.springframework.stereotype.*;
import org.springframework.web.client.*;

@EnableRetry
@Service
class A {
    RestTemplate t = new RestTemplate();

    @Retryable(retryFor = HttpServerErrorException.class)
    public void f(Optional<String> o) {
        o.ifPresentOrElse(x -> t.postForObject("http://x/orders", x, String.class), () -> {});
    }
}
