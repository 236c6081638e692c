using Microsoft.Extensions.Options;
using Polly;
using Polly.Contrib.WaitAndRetry;
using Refit;

namespace Shop;

public class StockOptions
{
    public string Url { get; set; } = "";
    public TimeSpan Timeout { get; set; }
}

public class Startup
{
    private readonly IConfiguration _configuration;

    public Startup(IConfiguration configuration) => _configuration = configuration;

    public void ConfigureServices(IServiceCollection services)
    {
        services.Configure<StockOptions>(_configuration.GetSection("Stock"));
        services.AddApi<IStock>(_configuration.GetValue("Stock:Retries", 1)).AddControllers();
    }

    public void Configure(IApplicationBuilder app) => app.UseRouting().UseEndpoints(endpoints => endpoints.MapControllers());
}

public static class Registration
{
    public static IServiceCollection AddApi<T>(this IServiceCollection services, int retries) where T : class
    {
        services.AddRefitClient<T>()
            .ConfigureHttpClient((provider, client) =>
            {
                var options = provider.GetRequiredService<IOptions<StockOptions>>().Value;
                client.BaseAddress = new(options.Url);
                client.Timeout = options.Timeout;
            })
            .AddTransientHttpErrorPolicy(policy =>
                policy.WaitAndRetryAsync(Backoff.DecorrelatedJitterBackoffV2(TimeSpan.FromMilliseconds(50), retries)));
        return services;
    }
}
