using Grpc.Core;
using Grpc.Net.Client;
using Grpc.Net.Client.Configuration;

var builder = WebApplication.CreateBuilder(args);
builder.Services.AddGrpcClient<Fraud.FraudClient>(options => options.Address = new Uri("http://fraud:9000"));
var method = new MethodConfig
{
    Names = { MethodName.Default },
    RetryPolicy = new RetryPolicy
    {
        MaxAttempts = 8,
        InitialBackoff = TimeSpan.FromMilliseconds(50),
        MaxBackoff = TimeSpan.FromMilliseconds(200),
        BackoffMultiplier = 2,
        RetryableStatusCodes = { StatusCode.Unavailable },
    },
};
var channel = GrpcChannel.ForAddress("http://ledger:9000", new GrpcChannelOptions
{
    ServiceConfig = new ServiceConfig { MethodConfigs = { method } },
});
var ledger = new Ledger.LedgerClient(channel);

var app = builder.Build();
app.MapGet("/balance", async () => await ledger.GetBalanceAsync(new Account(), deadline: DateTime.UtcNow.AddSeconds(5)));
app.MapGet("/score", async (Fraud.FraudClient fraud) => await fraud.ScoreAsync(new Account()));
app.Run();
