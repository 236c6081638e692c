public class A {
    HttpClient c = new() { Timeout = Timeout.InfiniteTimeSpan };
    public Task F() => c.GetAsync("http://x/a").WaitAsync(TimeSpan.FromSeconds(5));
}
