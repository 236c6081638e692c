import java.net.*;

public class A {
    public byte[] f() throws Exception {
        return URI.create("https://x.com/a").toURL().openStream().readAllBytes();
    }
}
