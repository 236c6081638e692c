import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import org.springframework.web.client.RestTemplate;

public class A {
    RestTemplate t = new RestTemplate();

    public String f() {
        for (int i = 0; i < 3; i++) {
            try {
                return t.getForObject("http://x/a", String.class);
            } catch (Exception e) {
                Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(1));
            }
        }
        return null;
    }
}
