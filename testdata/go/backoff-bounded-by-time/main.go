package main

import (
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v4"
)

func load() error {
	_, err := http.Get("https://prices.example/today")
	return err
}

func ByDefault() error {
	return backoff.Retry(load, backoff.NewExponentialBackOff())
}

func ForAMinute() error {
	policy := backoff.NewExponentialBackOff()
	policy.MaxElapsedTime = time.Minute
	return backoff.Retry(load, policy)
}

func For(patience time.Duration) error {
	policy := backoff.NewExponentialBackOff()
	policy.MaxElapsedTime = patience
	return backoff.Retry(load, policy)
}

func main() {}
