seed:
	go run ./cmd/seed
