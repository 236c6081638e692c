package main

import "net/http"

func main() {
	http.Get("https://flags.example.net/all")
}
