package main

import (
	"os"

	"example.com/app/internal/fetch"
)

func main() {
	fetch.From(os.Getenv("MAIL_URL"))
}
