using Acme;

public class A(PayClient c) {
    public async Task F(int n = 0) {
        try {
            await c.PayAsync();
        } catch (Exception) {
            if (n > 2)
                throw;
            await Task.Delay(500);
            await F(n + 1);
        }
    }
}
