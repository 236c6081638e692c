package main

import (
	"context"
	"net/http"

	"golang.org/x/time/rate"
)

var limiter = rate.NewLimiter(1, 1)

func fetch(ctx context.Context) (err error) {
	for attempt := 0; attempt < 3; attempt++ {
		if err := limiter.Wait(ctx); err != nil {
			return err
		}
		if _, err = http.Get("http://users/me"); err == nil {
			return nil
		}
	}
	return err
}

func main() {
	http.HandleFunc("/me", func(w http.ResponseWriter, r *http.Request) { fetch(r.Context()) })
	http.ListenAndServe(":80", nil)
}
