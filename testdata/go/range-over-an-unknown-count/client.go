package client

import (
	"errors"
	"net/http"
	"time"
)

var client = &http.Client{Timeout: time.Second}

type Options struct{ Tries int }

func Fetch(options Options) (*http.Response, error) {
	limit := options.Tries
	for attempt := range limit {
		response, err := client.Get("http://stock:9000/")
		if err == nil {
			return response, nil
		}
		if attempt < limit-1 {
			time.Sleep(time.Second)
		}
	}
	return nil, errors.New("out of tries")
}

func First(mirrors []string) (*http.Response, error) {
	for index := range mirrors {
		response, err := client.Get(mirrors[index])
		if err == nil {
			return response, nil
		}
		if index < len(mirrors)-1 {
			time.Sleep(time.Second)
		}
	}
	return nil, errors.New("no mirror answers")
}
