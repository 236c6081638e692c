package main

import (
	"net/http"

	"example.org/network"
)

func connect() *http.Client {
	if network.IsDirect() {
		return &http.Client{}
	} else {
		return &http.Client{Transport: &http.Transport{MaxIdleConns: 2}}
	}
}

func main() {
	connect().Get("https://files.example/index")
}
