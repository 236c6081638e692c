package main

import (
	"net/http"
	"time"
)

func main() {
	client := &http.Client{Timeout: time.Second}
	_, err := client.Get("http://stock:9000/")
	for retry := 0; err != nil && retry < 3; retry++ {
		time.Sleep(100 * time.Millisecond)
		_, err = client.Get("http://stock:9000/")
	}
}
