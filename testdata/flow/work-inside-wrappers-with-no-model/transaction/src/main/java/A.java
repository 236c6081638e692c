import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.client.RestTemplate;

public class A {
    RestTemplate t = new RestTemplate();
    TransactionTemplate m;

    public void f() throws Exception {
        for (int i = 0; i < 3; i++) {
            try {
                m.execute(s -> t.postForObject("http://x/orders", 1, String.class));
                return;
            } catch (Exception e) {
                Thread.sleep(5);
            }
        }
    }
}
