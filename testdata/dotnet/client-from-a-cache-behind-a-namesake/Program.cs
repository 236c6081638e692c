var builder = WebApplication.CreateBuilder(args);
builder.Services.AddSingleton<Shop.HttpClient>();
var app = builder.Build();
app.MapGet("/level", (Shop.HttpClient client) => client.Read("http://stock/level"));
app.Run();
