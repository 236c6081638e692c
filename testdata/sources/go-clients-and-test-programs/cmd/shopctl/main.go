package main

import (
	"net/http"

	_ "github.com/spf13/cobra"
)

func main() {
	go http.ListenAndServe(":8081", nil)
	http.Get("https://login.example.net/")
}
