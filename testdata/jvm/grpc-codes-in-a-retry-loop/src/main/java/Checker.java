import io.grpc.ManagedChannelBuilder;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.concurrent.TimeUnit;

public class Checker {
    private final AccessGrpc.AccessBlockingStub stub =
        AccessGrpc.newBlockingStub(ManagedChannelBuilder.forTarget("access:9000").build());

    public boolean check(Request request) throws InterruptedException {
        for (int attempt = 0; attempt < 3; attempt++) {
            try {
                return stub.withDeadlineAfter(1, TimeUnit.SECONDS).check(request).getAllowed();
            } catch (StatusRuntimeException error) {
                Status.Code code = error.getStatus().getCode();
                if (code == Status.Code.UNAVAILABLE) {
                    Thread.sleep(100);
                } else if (code != Status.Code.UNAUTHENTICATED) {
                    return false;
                }
            }
        }
        return false;
    }
}
