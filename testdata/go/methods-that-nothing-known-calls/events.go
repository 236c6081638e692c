package main

import (
	"io"
	"net/http"

	"github.com/hashicorp/go-retryablehttp"
)

type publisher struct {
	web *http.Client
}

func newPublisher() *publisher {
	patient := retryablehttp.NewClient()
	patient.RetryMax = 2
	return &publisher{web: patient.StandardClient()}
}

func (p *publisher) Publish(event io.Reader) error {
	_, err := p.web.Post("https://events.example/records", "application/json", event)
	return err
}
