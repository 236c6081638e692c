package shop;

import org.springframework.retry.annotation.Retryable;

@Retryable(maxAttempts = 4)
public interface Orders {
    String mine();
}
