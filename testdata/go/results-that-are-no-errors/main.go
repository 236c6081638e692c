package main

import (
	"net/http"
	"time"

	"example.net/schema"
	"github.com/avast/retry-go/v4"
)

var client = &http.Client{Timeout: time.Second}

func pending() bool { return schema.HasPending() }

func Block() {
	for pending() {
		time.Sleep(time.Second)
		if err := schema.Refresh(); err != nil {
			return
		}
	}
}

func describe() {
	steps := schema.Steps()
	for {
		step, more := steps.Next()
		println(step)
		if !more {
			break
		}
	}
}

func Apply() {
	for range 3 {
		describe()
		if err := schema.Apply(); err == nil {
			return
		}
		time.Sleep(2 * time.Second)
	}
}

func WaitForIndex() error {
	return retry.Do(func() error {
		_, err := client.Get("https://index.example.net/ready")
		return err
	}, retry.Attempts(20), retry.Delay(time.Second), retry.DelayType(retry.FixedDelay))
}

func main() {}
