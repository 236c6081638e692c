package main

import (
	"net/http"

	"github.com/caarlos0/env/v11"
)

type settings struct {
	Stock string `env:"STOCK_URL"`
}

func load[T any]() *T {
	loaded := new(T)
	env.Parse(loaded)
	return loaded
}

func main() {
	http.Get(load[settings]().Stock)
}
