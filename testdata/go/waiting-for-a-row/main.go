package main

import (
	"errors"
	"time"

	"github.com/acme/runs"
	"github.com/jackc/pgx/v5"
)

func main() {
	store := runs.NewClient("http://runs:9000")
	for tries := 0; tries < 10; tries++ {
		_, err := store.Read("latest")
		if !errors.Is(err, pgx.ErrNoRows) {
			return
		}
		time.Sleep(time.Second)
	}
}
