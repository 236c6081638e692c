var builder = WebApplication.CreateBuilder(args);
builder.Services.AddHttpClient("tax", client => client.Timeout = TimeSpan.FromSeconds(4))
    .AddStandardResilienceHandler(options => options.Retry.MaxRetryAttempts = 2);

var app = builder.Build();
app.MapGet("/tax", (IHttpClientFactory clients) => clients.CreateClient("tax").GetStringAsync("http://tax/rate"));
app.Run();
