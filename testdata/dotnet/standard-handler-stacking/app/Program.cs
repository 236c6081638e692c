using Microsoft.Extensions.Http.Resilience;

var builder = WebApplication.CreateBuilder(args);
builder.Services.AddHttpClient("twice").AddStandardResilienceHandler(builder.Configuration.GetSection("Twice"));
builder.Services.AddHttpClient("removed", client => client.Timeout = TimeSpan.FromMinutes(5)).RemoveAllResilienceHandlers();
builder.Services.AddHttpClient("hedged").RemoveAllResilienceHandlers().AddStandardHedgingHandler();
builder.Services.AddHttpClient("spared").RemoveAllResilienceHandlers()
    .AddStandardResilienceHandler().Configure(options => options.Retry.DisableFor(HttpMethod.Delete));
builder.Services.ConfigureHttpClientDefaults(http => http.AddStandardResilienceHandler());

var app = builder.Build();
var api = app.MapGroup("/v1");
api.MapGet("/twice", (IHttpClientFactory clients) => clients.CreateClient("twice").GetStringAsync("http://twice/"));
api.MapGet("/removed", (IHttpClientFactory clients) => clients.CreateClient("removed").GetStringAsync("http://removed/"));
api.MapGet("/hedged", (IHttpClientFactory clients) => clients.CreateClient("hedged").GetStringAsync("http://hedged/"));
api.MapGet("/spared", (IHttpClientFactory clients) => clients.CreateClient("spared").GetStringAsync("http://reads/"));
api.MapDelete("/spared", (IHttpClientFactory clients) => clients.CreateClient("spared").DeleteAsync("http://reads/"));
api.MapGet("/plain", async () =>
{
    using var limit = new CancellationTokenSource(TimeSpan.FromSeconds(3));
    return await new HttpClient().GetStringAsync("http://plain/", limit.Token);
});
app.Run();
