var builder = WebApplication.CreateBuilder(args);
if (builder.Configuration.GetValue<bool>("Standalone"))
{
    builder.Services.AddHostedService<SchemaSetup>();
}
builder.Build().Run();
