package main

import "net/http"

func main() {
	http.Get("https://versions.example.net/latest")
}
