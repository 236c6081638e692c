package main

import (
	"errors"
	"net/http"
	"slices"

	"github.com/cenkalti/backoff/v4"
)

func Rates() error {
	return backoff.Retry(func() error {
		answer, err := http.Get("https://rates.example/today")
		if err != nil {
			return err
		}
		if slices.Contains([]int{400, 503}, answer.StatusCode) {
			return errors.New("try again")
		}
		return nil
	}, backoff.WithMaxRetries(backoff.NewExponentialBackOff(), 2))
}

func Prices() error {
	return backoff.Retry(func() error {
		answer, err := http.Get("https://prices.example/today")
		if err != nil {
			return err
		}
		if slices.Contains([]int{429, http.StatusServiceUnavailable}, answer.StatusCode) {
			return errors.New("try again")
		}
		return nil
	}, backoff.WithMaxRetries(backoff.NewExponentialBackOff(), 2))
}

func Taxes(passing []int) error {
	return backoff.Retry(func() error {
		answer, err := http.Get("https://taxes.example/today")
		if err != nil {
			return err
		}
		if slices.Contains(passing, answer.StatusCode) {
			return errors.New("try again")
		}
		return nil
	}, backoff.WithMaxRetries(backoff.NewExponentialBackOff(), 2))
}

func main() {}
