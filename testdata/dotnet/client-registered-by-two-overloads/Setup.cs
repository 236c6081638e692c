using Microsoft.Extensions.Http.Resilience;
using Polly;

public static class Setup
{
    public static IHostBuilder UseHooks(this IHostBuilder host) =>
        host.ConfigureServices((context, services) => Register(services));

    public static IHostBuilder UseHooksWith(this IHostBuilder host, Action<IServiceCollection> configure) =>
        host.ConfigureServices((context, services) =>
        {
            Register(services);
            configure(services);
        });

    static void Register(IServiceCollection services) =>
        services.AddHttpClient<HookClient>(client => client.BaseAddress = new Uri("http://partner:9000"))
            .AddResilienceHandler("hooks", pipeline => pipeline.AddRetry(new HttpRetryStrategyOptions { MaxRetryAttempts = 2 }));
}

public class HookClient(HttpClient client)
{
    public Task<string> Fire() => client.GetStringAsync("/fire");
}

public class Publisher(HookClient hooks)
{
    public Task<string> Publish() => hooks.Fire();
}
