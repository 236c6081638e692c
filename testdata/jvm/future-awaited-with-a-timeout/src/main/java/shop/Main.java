package shop;

import io.grpc.ManagedChannelBuilder;
import java.util.concurrent.TimeUnit;

public class Main {
    public static void main(String[] args) throws Exception {
        var prices = PricesGrpc.newFutureStub(ManagedChannelBuilder.forAddress("prices", 9000).build());
        prices.quote(null).get(2, TimeUnit.SECONDS);
        var stock = StockGrpc.newFutureStub(ManagedChannelBuilder.forAddress("stock", 9000).build());
        stock.levels(null).get();
    }
}
