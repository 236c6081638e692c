var builder = WebApplication.CreateBuilder(args);
builder.Services.AddHangfireServer();
Jobs.Schedule();
builder.Build().Run();
