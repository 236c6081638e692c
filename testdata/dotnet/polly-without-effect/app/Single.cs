using Polly;

public class Single
{
    private readonly IAsyncPolicy _breaker;

    public Single()
    {
        _breaker = Policy.Handle<HttpRequestException>().CircuitBreakerAsync(10, TimeSpan.FromSeconds(30));
    }

    public Task<string> Get(HttpClient http) => _breaker.ExecuteAsync(() => http.GetStringAsync("http://a/"));
}
