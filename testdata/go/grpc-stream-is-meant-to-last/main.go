package main

import (
	"context"

	"github.com/acme/protos"
	"google.golang.org/grpc"
)

func main() {
	events, _ := grpc.NewClient("events:9000")
	protos.NewEventsClient(events).Exchange(context.Background())
	stock, _ := grpc.NewClient("stock:9000")
	protos.NewStockClient(stock).Levels(context.Background(), &protos.Query{})
}
