package main

import (
	"context"
	"log"
	"net/http"
	"os"
	"time"

	shoppb "example.com/shop/proto/shop/v1"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/retry"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

func patient(ctx context.Context, method string, req, reply any, cc *grpc.ClientConn, invoke grpc.UnaryInvoker, opts ...grpc.CallOption) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	var err error
	for try := 1; try <= 3; try++ {
		err = invoke(ctx, method, req, reply, cc, opts...)
		if status.Code(err) != codes.Unavailable {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
	return err
}

func main() {
	first, _ := grpc.NewClient(os.Getenv("CART_ADDR"), grpc.WithUnaryInterceptor(patient))
	second, _ := grpc.NewClient(os.Getenv("ADS_ADDR"), grpc.WithUnaryInterceptor(retry.UnaryClientInterceptor()))
	carts, ads := shoppb.NewCartClient(first), shoppb.NewAdsClient(second)
	http.HandleFunc("GET /cart", func(w http.ResponseWriter, r *http.Request) { carts.GetCart(r.Context(), &shoppb.Empty{}) })
	http.HandleFunc("GET /ads", func(w http.ResponseWriter, r *http.Request) { ads.List(r.Context(), &shoppb.Empty{}, retry.WithMax(4)) })
	http.HandleFunc("GET /ad", func(w http.ResponseWriter, r *http.Request) { ads.Get(r.Context(), &shoppb.Empty{}) })
	log.Fatal(http.ListenAndServe(":8080", nil))
}
