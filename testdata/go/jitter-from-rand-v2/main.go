package main

import (
	"math/rand/v2"
	"net/http"
	"time"
)

var client = &http.Client{Timeout: time.Second}

func pause(pick func(int64) int64) {
	<-time.After(time.Duration(pick(int64(time.Second))))
}

func levels(w http.ResponseWriter, r *http.Request) {
	for attempt := 0; attempt < 4; attempt++ {
		if _, err := client.Get("http://stock:9000/levels"); err == nil {
			return
		}
		pause(rand.Int64N)
	}
}

func main() {
	http.HandleFunc("/levels", levels)
	http.ListenAndServe(":8080", nil)
}
