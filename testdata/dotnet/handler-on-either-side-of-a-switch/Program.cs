using Microsoft.Extensions.Http.Resilience;
using Polly;
var builder = WebApplication.CreateBuilder(args);
var http = builder.Services.AddHttpClient<HookClient>(client => client.BaseAddress = new Uri("http://partner:9000"));
if (Random.Shared.Next(2) == Environment.ProcessorCount)
    http.AddResilienceHandler("a", pipeline => pipeline.AddRetry(new HttpRetryStrategyOptions { MaxRetryAttempts = 2 }));
else
    http.AddResilienceHandler("b", pipeline => pipeline.AddRetry(new HttpRetryStrategyOptions { MaxRetryAttempts = 4 }));
var app = builder.Build();
app.MapGet("/fire", (HookClient hooks) => hooks.Fire());
app.Run();
public class HookClient(HttpClient client)
{
    public Task<string> Fire() => client.GetStringAsync("/fire");
}
