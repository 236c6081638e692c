using Acme.Pooling;

namespace Shop;

public class HttpClient
{
    public async Task<string> Read(string url)
    {
        for (var attempt = 1; ; attempt++)
        {
            try
            {
                return await (await Borrow()).GetStringAsync(url);
            }
            catch (HttpRequestException) when (attempt < 3)
            {
                await Task.Delay(500);
            }
        }
    }

    private async Task<System.Net.Http.HttpClient> Borrow() => await Pool.Take("stock");
}
