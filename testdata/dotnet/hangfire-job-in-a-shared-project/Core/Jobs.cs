using Hangfire;

public static class Jobs
{
    public static void Schedule() =>
        RecurringJob.AddOrUpdate("book", () => new HttpClient().PostAsync("https://ledger.example.net/entries", null), "0 * * * *");
}
