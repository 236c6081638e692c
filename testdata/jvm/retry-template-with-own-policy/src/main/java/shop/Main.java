package shop;

import org.springframework.retry.policy.ExceptionClassifierRetryPolicy;
import org.springframework.retry.support.RetryTemplate;
import org.springframework.web.client.RestTemplate;

public class Main {
    static class OnlyBusy extends ExceptionClassifierRetryPolicy {}

    public static void main(String[] args) {
        var template = new RetryTemplate();
        template.setRetryPolicy(new OnlyBusy());
        template.execute(context -> new RestTemplate().getForObject("http://stock:9000/levels", String.class));
    }
}
