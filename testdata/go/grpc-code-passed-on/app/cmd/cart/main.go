package main

import (
	"context"
	"log"
	"net"
	"os"
	"time"

	shoppb "example.com/shop/proto/shop/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

type cart struct{ stock shoppb.StockClient }

func (c *cart) GetCart(ctx context.Context, in *shoppb.Empty) (*shoppb.Items, error) {
	return c.stock.List(ctx, in)
}

func (c *cart) Total(ctx context.Context, in *shoppb.Empty) (*shoppb.Items, error) {
	items, err := c.stock.List(ctx, in)
	if err != nil {
		return nil, status.Errorf(codes.Internal, "stock: %v", err)
	}
	return items, nil
}

func bounded(ctx context.Context, in any, _ *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	return handler(ctx, in)
}

func main() {
	conn, _ := grpc.NewClient(os.Getenv("STOCK_ADDR"))
	server := grpc.NewServer(grpc.ChainUnaryInterceptor(bounded))
	shoppb.RegisterCartServer(server, &cart{stock: shoppb.NewStockClient(conn)})
	listener, _ := net.Listen("tcp", ":7070")
	log.Fatal(server.Serve(listener))
}
