var builder = WebApplication.CreateBuilder(args);
builder.AddNpgsqlDataSource("catalogdb");
builder.Build().Run();
