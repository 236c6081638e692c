public class Feeds(IHttpClientFactory factory)
{
    public const string Partner = "partner";

    public async Task<string> News()
    {
        var client = factory.CreateClient();
        client.Timeout = TimeSpan.FromSeconds(5);
        return await client.GetStringAsync("https://news.example.net/");
    }

    public Task<string> Rates() => factory.CreateClient().GetStringAsync("https://rates.example.net/");

    public Task<string> Offers() => factory.CreateClient(Partner).GetStringAsync("https://offers.example.net/");

    // A plug-in loader calls this.
    public static void Register(IServiceCollection services) =>
        services.AddHttpClient(Partner, client => client.Timeout = TimeSpan.FromSeconds(3));
}
