package main

import (
	"flag"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/caarlos0/env/v11"
	"github.com/hashicorp/go-retryablehttp"
)

type config struct {
	Stock   string        `env:"STOCK_URL"`
	Tries   int           `env:"TRIES" envDefault:"2"`
	Timeout time.Duration `env:"TIMEOUT" envDefault:"20s"`
}

type retrying struct {
	next  http.RoundTripper
	tries int
}

func (t retrying) RoundTrip(req *http.Request) (resp *http.Response, err error) {
	for range t.tries {
		resp, err = t.next.RoundTrip(req)
		if err == nil && resp.StatusCode < 500 {
			break
		}
	}
	return resp, err
}

type api struct{ *http.Client }

type option func(*api)

func withTimeout(d time.Duration) option { return func(a *api) { a.Client.Timeout = d } }

func newAPI(options ...option) *api {
	a := &api{Client: &http.Client{}}
	for _, apply := range options {
		apply(a)
	}
	return a
}

var wait = flag.Duration("wait", time.Second, "how long to wait")

func main() {
	var cfg config
	if err := env.Parse(&cfg); err != nil {
		log.Fatal(err)
	}
	own := &http.Client{Timeout: cfg.Timeout, Transport: retrying{http.DefaultTransport, cfg.Tries}}
	standard := retryablehttp.NewClient().StandardClient()
	standard.Timeout = time.Minute
	bounded, bare := newAPI(withTimeout(*wait)), newAPI()

	http.HandleFunc("GET /own", func(w http.ResponseWriter, r *http.Request) { get(r.Context(), own, cfg.Stock) })
	http.HandleFunc("GET /standard", func(w http.ResponseWriter, r *http.Request) { standard.Get(os.Getenv("PRICES_URL")) })
	http.HandleFunc("GET /options", func(w http.ResponseWriter, r *http.Request) {
		bounded.Get(os.Getenv("TAXES_URL"))
		bare.Get(os.Getenv("ITEMS_URL"))
	})
	log.Fatal(http.ListenAndServe(":8080", nil))
}
