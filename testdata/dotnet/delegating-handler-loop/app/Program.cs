var builder = WebApplication.CreateBuilder(args);
builder.Services.AddTransient<RetryHandler>();
builder.Services.AddHttpClient("search", client => client.Timeout = TimeSpan.FromSeconds(4)).AddHttpMessageHandler<RetryHandler>();

var app = builder.Build();
app.MapGet("/find", (IHttpClientFactory clients) => clients.CreateClient("search").GetStringAsync("http://search/all"));
app.Run();
