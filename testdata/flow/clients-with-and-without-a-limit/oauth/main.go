package main

import (
	"context"
	"golang.org/x/oauth2"
	"net/http"
)

func H(w http.ResponseWriter, r *http.Request) {
	c := oauth2.NewClient(context.Background(), nil)
	c.Get("https://api.x.com/me")
}

func main() {
	http.HandleFunc("/", H)
	http.ListenAndServe(":80", nil)
}
