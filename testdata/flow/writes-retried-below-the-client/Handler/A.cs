using System.Net.Http;

public class R : DelegatingHandler {
    public R(HttpMessageHandler h) : base(h) {}

    protected override async Task<HttpResponseMessage> SendAsync(HttpRequestMessage q, CancellationToken t) {
        HttpResponseMessage r = null;
        for (int i = 0; i < 3; i++) {
            r = await base.SendAsync(q, t);
            if (r.IsSuccessStatusCode)
                return r;
            await Task.Delay(1000);
        }
        return r;
    }
}

public class A {
    HttpClient c = new HttpClient(new R(new HttpClientHandler())) { Timeout = TimeSpan.FromSeconds(10) };
    public Task F() => c.PostAsync("http://x/o", null);
}
