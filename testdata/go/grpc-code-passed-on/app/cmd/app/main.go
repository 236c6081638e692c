package main

import (
	"log"
	"net/http"
	"os"

	shoppb "example.com/shop/proto/shop/v1"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/retry"
	"google.golang.org/grpc"
)

func main() {
	conn, _ := grpc.NewClient(os.Getenv("CART_ADDR"), grpc.WithUnaryInterceptor(retry.UnaryClientInterceptor(retry.WithMax(3))))
	carts := shoppb.NewCartClient(conn)
	http.HandleFunc("GET /cart", func(w http.ResponseWriter, r *http.Request) { carts.GetCart(r.Context(), &shoppb.Empty{}) })
	http.HandleFunc("GET /total", func(w http.ResponseWriter, r *http.Request) { carts.Total(r.Context(), &shoppb.Empty{}) })
	log.Fatal(http.ListenAndServe(":8080", nil))
}
