var app = WebApplication.CreateBuilder(args).Build();
var client = new HttpClient();
app.MapGet("/rates", () => client.GetStringAsync("https://rates.example.net/latest"));
app.Run();

public static class Probes
{
    public static Task<HttpResponseMessage> Probe(this HttpClient given, string url) => given.GetAsync(url);
}
