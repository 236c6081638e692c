public class Relay
{
    private readonly HttpClient _client = new() { Timeout = TimeSpan.FromSeconds(5) };

    public async Task Upload(bool lenient)
    {
        var client = lenient ? new HttpClient(new HttpClientHandler()) : new HttpClient();
        client.Timeout = TimeSpan.FromSeconds(10);
        await client.GetStringAsync("https://files.example.net/");
    }

    public async Task Join()
    {
        for (var attempt = 0; attempt < 4; attempt++)
        {
            try
            {
                if (attempt > 0)
                {
                    await _client.GetStringAsync("https://status.example.net/");
                    await Task.Delay(3000);
                }
                await _client.GetStringAsync("https://hub.example.net/");
                return;
            }
            catch (HttpRequestException) { }
        }
    }

    public async Task MigrateMainDatabase()
    {
        for (var attempt = 0; attempt < 4; attempt++)
        {
            try
            {
                await _client.GetStringAsync("https://store.example.net/upgrade");
                return;
            }
            catch (HttpRequestException)
            {
                await Task.Delay(20000);
            }
        }
    }
}
