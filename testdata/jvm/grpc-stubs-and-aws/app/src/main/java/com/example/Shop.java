package com.example;

import com.example.proto.*;
import io.grpc.*;
import io.grpc.stub.StreamObserver;
import java.util.*;
import java.util.concurrent.TimeUnit;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;

class Shop extends ShopGrpc.ShopImplBase {
    private final RatesGrpc.RatesBlockingStub rates =
        RatesGrpc.newBlockingStub(ManagedChannelBuilder.forAddress("rates", 9000).usePlaintext().build());
    private final Map<String, Object> policy = Map.of("maxAttempts", 3.0, "initialBackoff", "0.1s", "maxBackoff", "1s",
        "backoffMultiplier", 2.0, "retryableStatusCodes", List.of("UNAVAILABLE"));
    private final ManagedChannel stock = ManagedChannelBuilder.forTarget("stock:9000")
        .defaultServiceConfig(Map.of("methodConfig", List.of(Map.of("name", List.of(Map.of("service", "shop.Stock")), "retryPolicy", policy))))
        .build();
    private final DynamoDbClient table = DynamoDbClient.builder().build();

    @Override
    public void quote(Query query, StreamObserver<Quote> answers) {
        rates.today(query);
        StockGrpc.newBlockingStub(stock).withDeadlineAfter(5, TimeUnit.SECONDS).levels(query);
        table.getItem(request -> request.tableName("quotes"));
    }
}
