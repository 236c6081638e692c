package main

import (
	"context"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

var client = &http.Client{Timeout: 30 * time.Second}

func main() {
	retrying := retryablehttp.NewClient()
	retrying.RetryMax = 3
	retrying.HTTPClient = &http.Client{Timeout: 2 * time.Second}
	standard := retrying.StandardClient()
	http.HandleFunc("GET /stock", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), 5*time.Second)
		defer cancel()
		get(ctx, client, os.Getenv("STOCK_URL"))
	})
	http.HandleFunc("GET /price", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), 5*time.Second)
		defer cancel()
		get(ctx, standard, os.Getenv("PRICES_URL"))
	})
	log.Fatal(http.ListenAndServe(":8080", nil))
}
