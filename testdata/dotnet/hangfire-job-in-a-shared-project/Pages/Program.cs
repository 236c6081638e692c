var builder = WebApplication.CreateBuilder(args);
Jobs.Schedule();
builder.Build().Run();
