package shop;

import java.util.Optional;
import org.springframework.web.client.RestTemplate;

public class Profiles {
    private final RestTemplate rest = new RestTemplate();

    void load() {
        for (int attempt = 1; ; attempt++) {
            try {
                rest.getForObject("http://users/me", String.class);
                return;
            } catch (RuntimeException error) {
                if (attempt == 3) throw error;
            }
        }
    }

    void show(Optional<String> known) throws InterruptedException {
        for (int attempt = 0; attempt < 3; attempt++) {
            try {
                known.ifPresentOrElse(name -> System.out.println(name), () -> load());
                return;
            } catch (RuntimeException error) {
                Thread.sleep(100);
            }
        }
    }
}
