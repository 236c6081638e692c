package main

import (
	"net/http"

	_ "example.com/api/test/infra"
)

func main() {
	http.Get("https://fixture.example.net/")
}
