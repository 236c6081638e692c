package main

import (
	"net/http"
)

func main() {
	http.HandleFunc("/", func(http.ResponseWriter, *http.Request) {
		http.Get("http://stock/items")
	})
	http.ListenAndServe(":80", nil)
}
