package main

import (
	"context"
	"net/http"
	"time"

	"golang.org/x/oauth2"
)

func main() {
	carrying := context.WithValue(context.Background(), oauth2.HTTPClient, &http.Client{Timeout: 5 * time.Second})
	tokens := oauth2.StaticTokenSource(&oauth2.Token{})
	users := oauth2.NewClient(carrying, tokens)
	forOthers := context.WithValue(context.Background(), http.ServerContextKey, &http.Client{Timeout: time.Second})
	orders := oauth2.NewClient(forOthers, tokens)
	http.HandleFunc("/me", func(w http.ResponseWriter, r *http.Request) {
		users.Get("http://users/me")
		orders.Get("http://orders/mine")
	})
	http.ListenAndServe(":80", nil)
}
