using System.Net;

public static class Program
{
    public static void Main(string[] args) =>
        Host.CreateDefaultBuilder(args)
            .ConfigureLogging((context, logging) => logging.AddConsole())
            .ConfigureWebHostDefaults(web => web.UseStartup<Startup>())
            .Build()
            .Run();
}

public sealed class Startup(IConfiguration config)
{
    public void ConfigureServices(IServiceCollection services)
    {
        services.AddHttpClient("short", client => client.Timeout = TimeSpan.FromSeconds(5));
    }
}

public class BillsController(IHttpClientFactory factory)
{
    [HttpGet("/bills")]
    public async Task Bills()
    {
        var client = factory.CreateClient("short");
        client.BaseAddress = new Uri("http://billing");
        await client.GetAsync(string.Concat(client.BaseAddress, "bills"));
    }

    [HttpGet("/plans")]
    public Task Plans() => factory.CreateClient("short").GetAsync("plans/all");

    [HttpGet("/follow")]
    public async Task Follow(string url)
    {
        while (true)
        {
            var response = await factory.CreateClient("short").GetAsync(url);
            if (response.StatusCode is not (HttpStatusCode.Redirect or HttpStatusCode.MovedPermanently)) return;
            url = response.Headers.Location.ToString();
        }
    }
}

public class Downloader
{
    private readonly HttpClient client = new();

    public Task Download(string url, CancellationToken token) => client.GetAsync(url, token);
}
