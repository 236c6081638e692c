package main

import (
	"net/http"

	"github.com/caarlos0/env/v11"
)

type settings struct {
	Stock string `env:"STOCK_URL"`
}

func load[T any](name string) (*T, error) {
	loaded := new(T)
	err := env.Parse(loaded)
	return loaded, err
}

func main() {
	loaded, _ := load[settings]("api")
	http.Get(loaded.Stock)
}
