public class A {
    HttpClient c = new();

    public async Task F() {
        var t = c.GetAsync("http://x/a");
        await Task.WhenAny(t, Task.Delay(5000));
    }
}
