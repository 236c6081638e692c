package main

import (
	"context"
	"errors"
	"log"
	"math/rand"
	"net/http"
	"os"
	"time"
)

var client = &http.Client{Timeout: time.Second}

func retry(ctx context.Context, tries int, work func() error) (err error) {
	for i := 0; i < tries; i++ {
		if err = work(); err == nil {
			return nil
		}
		var status *statusError
		if errors.As(err, &status) && status.code < 500 {
			return err
		}
		wait := time.Duration(1<<i)*100*time.Millisecond + time.Duration(rand.Intn(50))*time.Millisecond
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
		}
	}
	return
}

func helper(w http.ResponseWriter, r *http.Request) {
	retry(r.Context(), 4, func() error { return get(r.Context(), client, os.Getenv("STOCK_URL")) })
}

func labelled(w http.ResponseWriter, r *http.Request) {
tries:
	for _, wait := range []time.Duration{time.Second, 2 * time.Second, 4 * time.Second} {
		switch err := get(r.Context(), client, os.Getenv("PRICES_URL")); err {
		case nil:
			break tries
		default:
			time.Sleep(wait)
		}
	}
}

func jumping(w http.ResponseWriter, r *http.Request) {
	tries := 0
again:
	tries++
	if err := get(r.Context(), client, os.Getenv("TAXES_URL")); err != nil && tries < 2 {
		goto again
	}
}

func each(w http.ResponseWriter, r *http.Request) {
	ids := r.URL.Query()["id"]
	for i := 0; i < len(ids); i++ {
		if err := get(r.Context(), client, os.Getenv("ITEMS_URL")+"/"+ids[i]); err == nil {
			return
		}
	}
}

func main() {
	go func() {
		for {
			get(context.Background(), client, os.Getenv("ITEMS_URL"))
			time.Sleep(time.Minute)
		}
	}()
	http.HandleFunc("GET /helper", helper)
	http.HandleFunc("GET /labelled", labelled)
	http.HandleFunc("GET /jumping", jumping)
	http.HandleFunc("GET /each", each)
	log.Fatal(http.ListenAndServe(":8080", nil))
}
