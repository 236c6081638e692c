package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"example.net/ledger"
	"github.com/redis/go-redis/v9"
)

type Problem struct {
	Cause error
	Text  string
}

func (p *Problem) Error() string { return p.Text }
func (p *Problem) Unwrap() error { return p.Cause }

var (
	client  = &http.Client{Timeout: time.Second}
	cache   = redis.NewClient(&redis.Options{Addr: "cache.example.net:6379"})
	errMiss = &Problem{Text: "miss"}
	errBusy = errors.New("busy")
)

func cached() error {
	if err := cache.Get(context.Background(), "label").Err(); err != nil {
		return fmt.Errorf("%w: %v", errMiss, err)
	}
	return nil
}

func label() error {
	if err := cached(); err != nil && !errors.Is(err, errMiss) {
		return err
	}
	if ledger.Find() == nil {
		return errors.New("not there yet")
	}
	return nil
}

func reserve() error {
	if _, err := client.Get("https://seats.example.net/"); err != nil {
		return fmt.Errorf("100%% sure, %w: %w", err, errBusy)
	}
	return nil
}

func quote() error {
	if _, err := client.Get("https://quotes.example.net/"); err != nil {
		return &Problem{Cause: errMiss}
	}
	return nil
}

func Label() {
	for range 5 {
		if label() == nil {
			return
		}
	}
}

func Reserve() {
	for range 5 {
		if !errors.Is(reserve(), errBusy) {
			return
		}
	}
}

func Quote() {
	for range 5 {
		if !errors.Is(quote(), errBusy) {
			return
		}
	}
}

func main() {}
