var app = WebApplication.Create(args);
var primary = new HttpClient();
var mirror = new HttpClient();
var users = new HttpClient();
var audit = new HttpClient();
var reports = new HttpClient();

app.MapGet("/stock", async () => await Task.WhenAny(primary.GetAsync("http://primary/stock"), mirror.GetAsync("http://mirror/stock")));
app.MapGet("/me", async () => await Task.WhenAny(users.GetAsync("http://users/me"), Task.Delay(2000)));
app.MapGet("/visits", async () => await audit.GetAsync("http://audit/visits").WaitAsync(CancellationToken.None));
app.MapGet("/latest", async () => await reports.GetAsync("http://reports/latest").WaitAsync(TimeSpan.FromSeconds(2)));
app.Run();
