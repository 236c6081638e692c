using Polly;

public class Scoped
{
    private readonly IAsyncPolicy _breaker;

    public Scoped()
    {
        _breaker = Policy.Handle<HttpRequestException>().CircuitBreakerAsync(10, TimeSpan.FromSeconds(30));
    }

    public Task<string> Get(HttpClient http) => _breaker.ExecuteAsync(() => http.GetStringAsync("http://a/"));
}
