using System.Net;

var http = new HttpClient { Timeout = TimeSpan.FromSeconds(2) };
var app = WebApplication.Create(args);
app.MapGet("/filtered", Filtered);
app.MapGet("/status", async () =>
{
    var attempt = 0;
    HttpResponseMessage response;
    do
    {
        response = await http.GetAsync("http://rates/latest");
        if (response.StatusCode is not (HttpStatusCode.ServiceUnavailable or HttpStatusCode.TooManyRequests)) break;
        await Task.Delay(100 + Random.Shared.Next(0, 100));
    } while (++attempt < 3);
    return Results.StatusCode((int)response.StatusCode);
});
app.MapGet("/each", async (string[] users) =>
{
    foreach (var user in users)
    {
        try { await http.GetStringAsync($"http://mail/{user}"); }
        catch (HttpRequestException) { await Task.Delay(100); }
    }
#if DEBUG
    await http.GetStringAsync("http://debugger/seen");
#endif
});
_ = Task.Run(async () =>
{
    while (true)
    {
        try { await http.GetStringAsync("http://mail/pending"); }
        catch (Exception error) { Console.WriteLine(error); }
        await Task.Delay(5000);
    }
});
app.Run();

async Task<string> Filtered()
{
    for (var attempt = 1; ; attempt++)
    {
        try
        {
            return await http.GetStringAsync("http://prices/today");
        }
        catch (HttpRequestException error) when (attempt < 4 && (int?)error.StatusCode >= 500)
        {
            await Task.Delay(TimeSpan.FromMilliseconds(200 * attempt));
        }
    }
}
