using System.Net;
using Polly;
using Polly.Registry;

var builder = WebApplication.CreateBuilder(args);
builder.Services.AddResiliencePipeline<string, HttpResponseMessage>("switch", pipeline => pipeline.AddRetry(new()
{
    MaxRetryAttempts = 2,
    ShouldHandle = args => args.Outcome switch
    {
        { Exception: HttpRequestException } => PredicateResult.True(),
        { Result.StatusCode: HttpStatusCode.ServiceUnavailable } => PredicateResult.True(),
        _ => PredicateResult.False(),
    },
}));
var http = new HttpClient { Timeout = TimeSpan.FromSeconds(2) };
var typed = Policy.Handle<HttpRequestException>(error => error.StatusCode != HttpStatusCode.NotFound).RetryAsync(2);
var results = Policy.HandleResult<HttpResponseMessage>(answer => (int)answer.StatusCode == 429)
    .OrResult(answer => answer.StatusCode == HttpStatusCode.BadGateway)
    .WaitAndRetryAsync([TimeSpan.FromSeconds(1), TimeSpan.FromSeconds(2), TimeSpan.FromSeconds(4)]);
var wrapped = Policy.WrapAsync(Policy.Handle<Exception>().RetryAsync(), typed);

var app = builder.Build();
app.MapGet("/typed", () => typed.ExecuteAsync(() => http.GetStringAsync("http://a/")));
app.MapGet("/results", () => results.ExecuteAsync(() => http.GetAsync("http://b/")));
app.MapGet("/switch", async (ResiliencePipelineProvider<string> pipelines) =>
    await pipelines.GetPipeline<HttpResponseMessage>("switch").ExecuteAsync(async token => await http.GetAsync("http://c/", token)));
app.MapPost("/wrapped", () => wrapped.ExecuteAsync(async () =>
{
    var request = new HttpRequestMessage(HttpMethod.Post, "http://d/orders");
    request.Headers.Add("Idempotency-Key", Guid.NewGuid().ToString());
    (await http.SendAsync(request)).EnsureSuccessStatusCode();
}));
app.Run();
