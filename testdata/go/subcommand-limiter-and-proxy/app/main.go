package main

import (
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"time"

	"github.com/sony/gobreaker/v2"
	"github.com/spf13/cobra"
)

type limiter struct{ seen map[string][]time.Time }

func (l *limiter) allow(address string) bool {
	if len(l.seen[address]) >= 100 {
		return false
	}
	l.seen[address] = append(l.seen[address], time.Now())
	return true
}

func serve(*cobra.Command, []string) error {
	limits := &limiter{seen: make(map[string][]time.Time)}
	target, err := url.Parse(os.Getenv("LEGACY_URL"))
	if err != nil {
		return err
	}
	http.Handle("/legacy/", httputil.NewSingleHostReverseProxy(target))
	http.HandleFunc("GET /stock", func(w http.ResponseWriter, r *http.Request) {
		if !limits.allow(r.RemoteAddr) {
			w.Header().Set("Retry-After", "60")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		breaker := gobreaker.NewCircuitBreaker[*http.Response](gobreaker.Settings{Name: "stock"})
		client := http.Client{Timeout: time.Second}
		breaker.Execute(func() (*http.Response, error) { return client.Get(os.Getenv("STOCK_URL")) })
	})
	return http.ListenAndServe(":8080", nil)
}

func main() {
	root := &cobra.Command{Use: "app"}
	root.AddCommand(&cobra.Command{Use: "serve", RunE: serve})
	root.Execute()
}
