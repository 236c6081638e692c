package main

import (
	"net/http"
	"time"
)

var client = &http.Client{Timeout: time.Second}

var steps = map[string]func(string) error{"users": fetch}

func fetch(url string) (err error) {
	for attempt := 0; attempt < 3; attempt++ {
		if _, err = client.Get(url); err == nil {
			return nil
		}
		time.Sleep(time.Second)
	}
	return err
}

func handle(w http.ResponseWriter, r *http.Request) {
	name := r.URL.Query().Get("step")
	for attempt := 0; attempt < 3; attempt++ {
		if err := steps[name]("http://users/me"); err == nil {
			return
		}
		time.Sleep(time.Second)
	}
}

func main() {
	http.HandleFunc("/run", handle)
	http.ListenAndServe(":80", nil)
}
