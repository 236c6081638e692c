package main

import (
	"net/http"
	"os"
	"strings"
	"time"
)

var client = &http.Client{
	Timeout:   30 * time.Second,
	Transport: &http.Transport{ResponseHeaderTimeout: 10 * time.Second},
}

type Source struct {
	url      string
	fallback *Source
}

func (s *Source) Read() error {
	_, err := client.Get(s.url)
	if err != nil && s.fallback != nil {
		return s.fallback.Read()
	}
	return err
}

func stockURL() string {
	if strings.EqualFold(os.Getenv("UNIT_TEST"), "true") {
		return "http://fake:9000"
	}
	return "http://stock:9000"
}

func syncPrices(stop chan struct{}) {
	wake := make(chan struct{}, 1)
	wake <- struct{}{}
	for round := 0; round < 5; round++ {
		select {
		case <-wake:
			if _, err := client.Get("http://prices:9000/all"); err == nil {
				return
			}
			time.AfterFunc(time.Minute, func() { wake <- struct{}{} })
		case <-stop:
			return
		}
	}
}

func main() {
	source := &Source{url: "http://mirror:9000/a", fallback: &Source{url: "http://mirror:9000/b"}}
	http.HandleFunc("GET /stock", func(w http.ResponseWriter, r *http.Request) { client.Get(stockURL()) })
	http.HandleFunc("GET /read", func(w http.ResponseWriter, r *http.Request) { source.Read() })
	http.HandleFunc("GET /sync", func(w http.ResponseWriter, r *http.Request) { syncPrices(nil) })
	http.ListenAndServe(":8080", nil)
}
