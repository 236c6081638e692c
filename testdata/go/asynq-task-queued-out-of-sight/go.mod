module example.com/api

go 1.24

require (
	github.com/acme/outbox v1.0.0
	github.com/hibiken/asynq v0.25.1
)
