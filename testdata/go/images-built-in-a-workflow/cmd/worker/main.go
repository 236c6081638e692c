package main

import "net/http"

func main() {
	http.Get("http://mail:9000/outbox")
}
