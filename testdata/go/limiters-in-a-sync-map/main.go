package main

import (
	"golang.org/x/time/rate"
	"net/http"
	"sync"
)

var vs sync.Map

func mw(n http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v, _ := vs.LoadOrStore(r.RemoteAddr, rate.NewLimiter(1, 3))
		if !v.(*rate.Limiter).Allow() {
			http.Error(w, "no", http.StatusTooManyRequests)
			return
		}
		n.ServeHTTP(w, r)
	})
}

func main() {
	m := http.NewServeMux()
	m.HandleFunc("/a", func(w http.ResponseWriter, r *http.Request) {})
	http.ListenAndServe(":8000", mw(m))
}
