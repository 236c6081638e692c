package main

import (
	"log"
	"net/http"
	"os"
	"time"

	"github.com/avast/retry-go/v4"
	"github.com/cenkalti/backoff/v5"
	"github.com/go-resty/resty/v2"
	"github.com/redis/go-redis/v9"
	resty3 "resty.dev/v3"
)

var client = &http.Client{Timeout: time.Second}

func main() {
	cache := redis.NewClient(&redis.Options{Addr: os.Getenv("CACHE_ADDR"), MaxRetries: 0})
	locks := redis.NewClient(&redis.Options{Addr: os.Getenv("LOCKS_ADDR"), MaxRetries: -1})
	newer := resty3.New().SetBaseURL(os.Getenv("TAXES_URL")).SetTimeout(time.Second).SetRetryCount(2)
	older := resty.New().SetBaseURL(os.Getenv("ITEMS_URL")).SetTimeout(time.Second).SetRetryCount(3).
		AddRetryCondition(func(r *resty.Response, err error) bool { return r.StatusCode() >= 500 })

	http.HandleFunc("GET /cache", func(w http.ResponseWriter, r *http.Request) { cache.Get(r.Context(), "key").Result() })
	http.HandleFunc("GET /lock", func(w http.ResponseWriter, r *http.Request) { locks.Del(r.Context(), "key").Err() })
	http.HandleFunc("GET /tax", func(w http.ResponseWriter, r *http.Request) { newer.R().Get("/rate") })
	http.HandleFunc("POST /tax", func(w http.ResponseWriter, r *http.Request) { newer.R().Post("/rate") })
	http.HandleFunc("GET /item", func(w http.ResponseWriter, r *http.Request) { older.R().Get("/item") })
	http.HandleFunc("GET /stock", func(w http.ResponseWriter, r *http.Request) {
		fetch := func() (bool, error) { return true, get(r.Context(), client, os.Getenv("STOCK_URL")) }
		backoff.Retry(r.Context(), fetch, backoff.WithMaxTries(4))
	})
	http.HandleFunc("GET /price", func(w http.ResponseWriter, r *http.Request) {
		retry.Do(func() error { return get(r.Context(), client, os.Getenv("PRICES_URL")) }, retry.Attempts(0))
	})
	log.Fatal(http.ListenAndServe(":8080", nil))
}
