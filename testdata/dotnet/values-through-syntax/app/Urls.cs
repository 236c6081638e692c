partial class Derived
{
    string OtherPart() => "http://partial";
}

static class Extensions
{
    extension(HttpClient http)
    {
        public Task Ping() => http.GetAsync("http://extended");
    }
}

namespace Shop
{
    static class Urls
    {
        public static string Of(string host) => "http://" + host;
    }
}
