using Wolverine;

var builder = WebApplication.CreateBuilder(args);
builder.Host.UseWolverine(options => options.Policies.Add(new TextPolicy()));
builder.Build().Run();

public record SendText(string To);

public record SendMail(string To);

public class TextPolicy : IHandlerPolicy
{
    public void Apply(IReadOnlyList<HandlerChain> chains, GenerationRules rules, IServiceContainer container)
    {
        var chain = chains.FirstOrDefault(one => one.MessageType == typeof(SendText)) ?? throw new Exception("no chain");
        chain.OnException<HttpRequestException>().RetryWithCooldown(TimeSpan.FromSeconds(1), TimeSpan.FromSeconds(5));
    }
}

public class SendTextHandler
{
    public Task Handle(SendText text) => new HttpClient().PostAsync("https://sms.example.net/texts", null);
}

public class SendMailHandler
{
    public Task Handle(SendMail mail) => new HttpClient().PostAsync("https://mail.example.net/mails", null);
}
