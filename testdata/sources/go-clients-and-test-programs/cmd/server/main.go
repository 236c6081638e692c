package main

import (
	"net/http"
)

func main() {
	go http.ListenAndServe(":8080", nil)
	http.Get("https://stock.example.net/")
}
