package main

import (
	"net/http"
	"time"
)

var c = &http.Client{Timeout: time.Second}

func push(n int) {
	if _, err := c.Get("http://x"); err != nil && n < 3 {
		time.AfterFunc(time.Second, func() {
			push(n + 1)
		})
	}
}

func main() {
	http.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		push(0)
	})
	http.ListenAndServe(":80", nil)
}
