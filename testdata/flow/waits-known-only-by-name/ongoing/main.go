package main

import (
	"github.com/grafana/dskit/backoff"
	"net/http"
	"time"
)

var c = &http.Client{Timeout: time.Second}

func H(w http.ResponseWriter, r *http.Request) {
	b := backoff.New(r.Context(), backoff.Config{MaxRetries: 3})
	for b.Ongoing() {
		if _, err := c.Get("http://x"); err == nil {
			return
		}
		b.Wait()
	}
}

func main() {
	http.HandleFunc("/", H)
	http.ListenAndServe(":80", nil)
}
