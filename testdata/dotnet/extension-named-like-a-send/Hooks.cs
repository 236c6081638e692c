using System.Net;
using Polly;

public interface IBus
{
    Task SendAsync(string topic, object message, CancellationToken token);
}

public static class BusExtensions
{
    public static Task SendAsync(this IBus bus, object message, CancellationToken token) => bus.SendAsync("all", message, token);
}

public class Hooks
{
    private readonly HttpClient _client = new() { Timeout = TimeSpan.FromSeconds(5) };

    public async Task Fetch()
    {
        var pipeline = new ResiliencePipelineBuilder<HttpResponseMessage>()
            .AddRetry(new()
            {
                ShouldHandle = new PredicateBuilder<HttpResponseMessage>().HandleResult(answer => IsBrief(answer.StatusCode)),
                Delay = TimeSpan.FromSeconds(1),
            })
            .Build();
        await pipeline.ExecuteAsync(async token =>
            await _client.SendAsync(new HttpRequestMessage(HttpMethod.Get, "https://hooks.example.net/"), token));
    }

    private static bool IsBrief(HttpStatusCode? status) => status.Value switch
    {
        HttpStatusCode.ServiceUnavailable => true,
        _ => false,
    };
}
