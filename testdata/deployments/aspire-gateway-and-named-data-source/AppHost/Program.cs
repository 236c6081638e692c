var builder = DistributedApplication.CreateBuilder(args);
var store = builder.AddPostgres("postgres").AddDatabase("catalogdb");
var catalog = builder.AddProject<Projects.Catalog>("catalog").WithReference(store);
builder.AddYarp("gateway").WithConfiguration(yarp => yarp.AddRoute("/catalog/{*any}", catalog));
builder.Build().Run();
