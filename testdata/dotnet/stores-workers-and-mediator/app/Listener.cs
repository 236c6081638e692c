using RabbitMQ.Client;
using RabbitMQ.Client.Exceptions;

public class Listener(IConfiguration configuration) : BackgroundService
{
    private IConnection? _connection;

    protected override async Task ExecuteAsync(CancellationToken stoppingToken)
    {
        ConnectionFactory factory = new() { HostName = configuration["Broker"] ?? "broker" };
        while (!stoppingToken.IsCancellationRequested)
        {
            try
            {
                _connection = await factory.CreateConnectionAsync(stoppingToken);
                return;
            }
            catch (BrokerUnreachableException)
            {
                await Task.Delay(3000, stoppingToken);
            }
        }
    }
}
