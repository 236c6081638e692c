package main

import (
	"context"
	"log"
	"net/http"
	"os"
	"time"

	"golang.org/x/sync/errgroup"
)

var client = &http.Client{Timeout: 2 * time.Second}

func untilDone(ctx context.Context, address string) error {
	for {
		if err := get(context.WithoutCancel(ctx), client, address); err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Second):
		}
	}
}

func main() {
	http.HandleFunc("GET /stock", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), 10*time.Second)
		defer cancel()
		untilDone(ctx, os.Getenv("STOCK_URL"))
	})
	http.HandleFunc("GET /price", func(w http.ResponseWriter, r *http.Request) { untilDone(r.Context(), os.Getenv("PRICES_URL")) })
	http.HandleFunc("GET /both", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), 3*time.Second)
		defer cancel()
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() error { return get(ctx, client, os.Getenv("TAXES_URL")) })
		group.Go(func() error { return get(ctx, client, os.Getenv("ITEMS_URL")) })
		if err := group.Wait(); err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
		}
	})
	log.Fatal(http.ListenAndServe(":8080", nil))
}
