package main

import (
	"net/http"
	"os"
	"sync"

	"github.com/hashicorp/go-retryablehttp"
)

type clients struct {
	stock *retryablehttp.Client
}

var (
	once   sync.Once
	shared *clients
)

func sharedClients() *clients {
	once.Do(func() {
		shared = &clients{stock: retryablehttp.NewClient()}
	})
	return shared
}

func level(w http.ResponseWriter, r *http.Request) {
	if _, err := sharedClients().stock.Get(os.Getenv("STOCK_URL") + "/level"); err != nil {
		w.WriteHeader(http.StatusBadGateway)
	}
}

func main() {
	sharedClients().stock.RetryMax = 1
	http.HandleFunc("GET /level", level)
	http.ListenAndServe(":8080", nil)
}
