package main

import (
	"math/rand"
	"net/http"
	"time"
)

var client = &http.Client{Timeout: time.Second}

func pause(generator *rand.Rand) {
	<-time.After(time.Duration(generator.Float64() * float64(time.Second)))
}

func levels(w http.ResponseWriter, r *http.Request) {
	for attempt := 0; attempt < 4; attempt++ {
		if _, err := client.Get("http://stock:9000/levels"); err == nil {
			return
		}
		pause(rand.New(rand.NewSource(time.Now().UnixNano())))
	}
}

func main() {
	http.HandleFunc("/levels", levels)
	http.ListenAndServe(":8080", nil)
}
