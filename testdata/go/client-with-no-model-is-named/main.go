package main

import (
	"example.com/acme/billing"
	"net/http"
)

func main() {
	http.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		billing.NewClient().Charge(r.Context())
	})
	http.ListenAndServe(":80", nil)
}
