import java.io.IOException;
import org.springframework.http.client.*;
import org.springframework.web.client.RestTemplate;

public class A {
    RestTemplate t = new RestTemplate();

    A() {
        t.getInterceptors().add((q, b, x) -> {
            for (int i = 0;; i++) {
                try {
                    return x.execute(q, b);
                } catch (IOException e) {
                    if (i == 2)
                        throw e;
                    try {
                        Thread.sleep(100);
                    } catch (InterruptedException z) {
                    }
                }
            }
        });
    }

    public void f() {
        t.postForObject("http://x/orders", 1, String.class);
    }
}
