import com.acme.PayClient;

public class A {
    PayClient c;

    public String f(int n) throws Exception {
        try {
            return c.pay();
        } catch (Exception e) {
            if (n > 3)
                throw e;
            Thread.sleep(1000);
            return f(n + 1);
        }
    }
}
