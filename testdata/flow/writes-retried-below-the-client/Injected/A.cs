using System.Net.Http;

public class A(HttpClient c) {
    public async Task F() {
        for (var i = 0;; i++) {
            try {
                (await c.PostAsync("http://x/orders", new StringContent("a"))).EnsureSuccessStatusCode();
                return;
            } catch (HttpRequestException) when (i < 3) {
                await Task.Delay(1000);
            }
        }
    }
}
