public class SchemaSetup : IHostedService
{
    private readonly HttpClient _client = new() { Timeout = TimeSpan.FromSeconds(5) };

    public async Task StartAsync(CancellationToken token)
    {
        for (var attempt = 0; attempt < 10; attempt++)
        {
            try
            {
                await _client.GetStringAsync("https://schemas.example.net/latest");
                return;
            }
            catch (HttpRequestException)
            {
                await Task.Delay(5000);
            }
        }
    }

    public Task StopAsync(CancellationToken token) => Task.CompletedTask;
}
