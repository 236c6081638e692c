var builder = WebApplication.CreateBuilder(args);
builder.Services.AddHttpClient();
builder.Build().Run();
