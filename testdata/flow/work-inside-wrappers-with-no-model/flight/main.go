package main

import (
	"golang.org/x/sync/singleflight"
	"net/http"
	"time"
)

var c = &http.Client{Timeout: time.Second}

var g singleflight.Group

func H(w http.ResponseWriter, r *http.Request) {
	for i := 0; i < 3; i++ {
		_, err, _ := g.Do("a", func() (any, error) {
			return c.Post("http://x/orders", "", nil)
		})
		if err == nil {
			return
		}
		time.Sleep(time.Second)
	}
}

func main() {
	http.HandleFunc("/", H)
	http.ListenAndServe(":80", nil)
}
