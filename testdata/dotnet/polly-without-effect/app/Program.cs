using Polly;
using Polly.Timeout;

var builder = WebApplication.CreateBuilder(args);
builder.Services.AddScoped<Scoped>();
builder.Services.AddSingleton<Single>();
var a = new HttpClient { Timeout = TimeSpan.FromSeconds(2) };
var b = new HttpClient();
var c = new HttpClient();
var d = new HttpClient();
var retry = Policy.Handle<Exception>().Retry(3);
var timeout = Policy.TimeoutAsync(2);

var app = builder.Build();
app.MapGet("/sync", () => retry.Execute(() => a.GetStringAsync("http://a/")));
app.MapGet("/dropped", () => timeout.ExecuteAsync(() => b.GetStringAsync("http://b/")));
app.MapGet("/passed", () => timeout.ExecuteAsync(token => c.GetStringAsync("http://c/", token), CancellationToken.None));
app.MapGet("/pessimistic", () => Policy.TimeoutAsync(2, TimeoutStrategy.Pessimistic).ExecuteAsync(() => d.GetStringAsync("http://d/")));
app.MapGet("/scoped", (Scoped scoped) => scoped.Get(a));
app.MapGet("/single", (Single single) => single.Get(a));
app.Run();
