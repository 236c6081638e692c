package main

import (
	"net/http"
	"time"

	"example.net/ledger"
)

var client = &http.Client{Timeout: time.Second}

// A failed warm-up is ignored, and the error that is returned was found to be nil.
func store() (bool, error) {
	if _, down := client.Get("https://warm.example.net/"); down != nil {
		err := ledger.Note(down)
		if err != nil {
			return false, err
		}
		return true, err
	}
	return true, nil
}

func Store() {
	for range 4 {
		if _, err := store(); err == nil {
			return
		}
	}
}

func Announce() {
	ticker := ledger.NewTicker()
	for range 4 {
		<-ticker.C
		if _, err := client.Get("https://board.example.net/"); err == nil {
			return
		}
	}
}

func Hurry() {
	for range 4 {
		if _, err := client.Get("https://desk.example.net/"); err == nil {
			return
		}
	}
}

func main() {}
