import java.net.http.*;
import java.util.concurrent.*;

public class A {
    HttpClient c = HttpClient.newHttpClient();
    ScheduledExecutorService s = Executors.newScheduledThreadPool(1);

    public void f(HttpRequest r, int n) {
        try {
            c.send(r, HttpResponse.BodyHandlers.discarding());
        } catch (Exception e) {
            if (n < 3)
                s.schedule(() -> f(r, n + 1), 5, TimeUnit.SECONDS);
        }
    }
}
