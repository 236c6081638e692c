public class RetryHandler : DelegatingHandler
{
    private const int Attempts = 3;

    protected override async Task<HttpResponseMessage> SendAsync(HttpRequestMessage request, CancellationToken token)
    {
        HttpResponseMessage response = null!;
        for (var attempt = 0; attempt < Attempts; attempt++)
        {
            response = await base.SendAsync(request, token);
            if ((int)response.StatusCode < 500) return response;
        }
        return response;
    }
}
