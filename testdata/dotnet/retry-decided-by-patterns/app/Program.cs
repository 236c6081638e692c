using System.Net;

var http = new HttpClient { Timeout = TimeSpan.FromSeconds(5) };
for (var attempt = 0; attempt < 3; attempt++)
{
    var response = await http.GetAsync("http://payments/charges");
    if (response.StatusCode is not HttpStatusCode.BadGateway and not HttpStatusCode.ServiceUnavailable) break;
}
for (var attempt = 0; attempt < 4; attempt++)
{
    var response = await http.GetAsync("http://stock/items");
    if (response.StatusCode is not HttpStatusCode.ServiceUnavailable || attempt == 1) break;
}
