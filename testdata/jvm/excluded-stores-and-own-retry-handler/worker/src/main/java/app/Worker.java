package app;

import java.io.IOException;
import java.io.InputStream;
import org.apache.http.client.HttpRequestRetryHandler;
import org.apache.http.client.methods.HttpGet;
import org.apache.http.impl.client.HttpClients;
import org.apache.http.protocol.HttpContext;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration;

@SpringBootApplication(exclude = {RedisAutoConfiguration.class})
public class Worker {
    public static void main(String[] words) {}

    InputStream banner(ClassLoader loader) throws IOException {
        return loader.getResource("banner.txt").openConnection().getInputStream();
    }

    void fetch() throws IOException {
        HttpClients.custom().setRetryHandler(new Patient()).build().execute(new HttpGet("https://feed.example.net/"));
    }

    static class Patient implements HttpRequestRetryHandler {
        public boolean retryRequest(IOException error, int count, HttpContext context) {
            java.util.concurrent.locks.LockSupport.parkNanos(2_000_000_000L);
            return count < 3;
        }
    }
}
