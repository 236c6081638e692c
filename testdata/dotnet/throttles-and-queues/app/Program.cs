using System.Threading.Channels;
using Microsoft.AspNetCore.RateLimiting;

var builder = WebApplication.CreateBuilder(args);
builder.Services.AddRateLimiter(options => options.AddFixedWindowLimiter("public", window => window.PermitLimit = 10));
var work = Channel.CreateUnbounded<string>();

var app = builder.Build();
app.UseRateLimiter();
app.MapGet("/bare", () => Results.StatusCode(429));
app.MapGet("/polite", (HttpContext context) =>
{
    context.Response.Headers.RetryAfter = "5";
    return Results.StatusCode(429);
});
app.MapPost("/work", (string item) => work.Writer.TryWrite(item));
app.Run();
