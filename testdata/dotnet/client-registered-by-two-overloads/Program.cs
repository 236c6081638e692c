var builder = WebApplication.CreateBuilder(args);
builder.Host.UseHooks();
var app = builder.Build();
app.Run();
