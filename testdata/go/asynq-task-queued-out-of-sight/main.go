package main

import (
	"context"
	"net/http"
	"time"

	"github.com/acme/outbox"
	"github.com/hibiken/asynq"
)

var client = &http.Client{Timeout: time.Second}

func reserve(ctx context.Context, task *asynq.Task) error {
	_, err := client.Post("http://stock:9000/reservations", "application/json", nil)
	return err
}

func main() {
	outbox.Put(asynq.NewTask("reserve", nil, asynq.MaxRetry(3)))
	mux := asynq.NewServeMux()
	mux.HandleFunc("reserve", reserve)
	asynq.NewServer(asynq.RedisClientOpt{}, asynq.Config{}).Run(mux)
}
