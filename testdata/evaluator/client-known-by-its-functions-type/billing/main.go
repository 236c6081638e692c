package main

import (
	"net/http"

	"example.com/pool"
)

func client() (*http.Client, error) {
	return pool.Take("stock")
}

func main() {
	http.HandleFunc("GET /level", func(w http.ResponseWriter, r *http.Request) {
		if borrowed, err := client(); err == nil {
			borrowed.Get("http://stock/level")
		}
	})
	http.ListenAndServe(":8080", nil)
}
