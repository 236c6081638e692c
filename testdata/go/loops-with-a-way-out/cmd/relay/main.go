package main

import (
	"fmt"
	"net/http"
	"time"
)

var client = &http.Client{Timeout: 5 * time.Second}

func chooseRelease() string {
	for {
		var name string
		fmt.Scanln(&name)
		resp, err := client.Get("https://releases.example.net/" + name)
		if err != nil {
			return ""
		}
		if resp.StatusCode != http.StatusNotFound {
			return name
		}
	}
}

func announce(name string) {
	for {
		resp, err := client.Get("https://board.example.net/" + name)
		if err == nil && resp.StatusCode == http.StatusOK {
			return
		}
	}
}

func report() {
	for {
		resp, err := client.Get("https://reports.example.net/")
		if err == nil && resp.StatusCode == http.StatusOK {
			return
		}
		var answer string
		if count, _ := fmt.Scanln(&answer); count == 0 {
			return
		}
	}
}

func main() {
	report()
	announce(chooseRelease())
}
