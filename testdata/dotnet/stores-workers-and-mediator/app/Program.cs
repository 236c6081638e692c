using MediatR;
using Microsoft.EntityFrameworkCore;
using StackExchange.Redis;

var builder = WebApplication.CreateBuilder(args);
builder.Services.AddDbContext<OrdersDb>(options =>
    options.UseNpgsql(builder.Configuration.GetConnectionString("Orders"), npgsql => npgsql.EnableRetryOnFailure()));
builder.Services.AddSingleton<IConnectionMultiplexer>(_ => ConnectionMultiplexer.Connect("cache:6379,abortConnect=false"));
builder.Services.AddMediatR(mediator => mediator.RegisterServicesFromAssemblyContaining<ListOrders>());
builder.Services.AddHostedService<Listener>();
builder.Services.AddReverseProxy().LoadFromConfig(builder.Configuration.GetSection("ReverseProxy"));

var app = builder.Build();
app.MapGet("/orders", (ISender sender) => sender.Send(new ListOrders()));
app.MapReverseProxy();
app.Run();
