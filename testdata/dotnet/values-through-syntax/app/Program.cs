using static Shop.Urls;
using Addresses = Shop.Urls;

var http = new System.Net.Http.HttpClient { Timeout = new TimeSpan(0, 0, 5) };
var (first, kind) = ("http://tuple", 2);
await http.GetAsync(first);
await http.GetAsync(Of("imported"));
await http.GetAsync(Addresses.Of("aliased"));
await http.GetAsync(Shop.Urls.Of("qualified"));
await http?.GetAsync("http://optional");
await http.GetAsync(string.Format("http://{1}/{0}", "path", "formatted"));
var table = new Dictionary<string, string> { ["key"] = "http://entry" };
if (table.TryGetValue("key", out var entry)) await http.GetAsync(entry);
await http.GetAsync(kind switch { 1 or 3 => "http://other", > 1 => "http://chosen", _ => "http://other" });
await http.GetAsync(new UriBuilder("http", "built", 80).Uri);
await http.GetAsync(new Uri(new Uri("http://joined"), "path").AbsoluteUri);
await new Derived().Run(http);
await http.GetAsync(new Derived().Split());
await http.Ping();

abstract class Base
{
    protected abstract string Host { get; }
    public virtual Task Run(HttpClient http) => http.GetAsync($"http://{Host}/");
}

partial class Derived : Base
{
    protected override string Host => "overridden";
    public string Split() => OtherPart();
}
