package main

import (
	"net/http"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

func main() {
	literal := &retryablehttp.Client{HTTPClient: &http.Client{Timeout: 5 * time.Second}, RetryMax: 1}
	literal.Get("https://literal.example/")

	assigned := retryablehttp.NewClient()
	assigned.HTTPClient = &http.Client{Timeout: 5 * time.Second}
	assigned.Get("https://assigned.example/")

	open := retryablehttp.NewClient()
	open.HTTPClient = &http.Client{}
	open.Get("https://open.example/")
}
