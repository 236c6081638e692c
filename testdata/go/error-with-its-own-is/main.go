package main

import (
	"errors"
	"net/http"
	"time"
)

type loginError struct{ error }

func (*loginError) Is(target error) bool {
	_, ok := target.(*loginError)
	return ok
}

var client = &http.Client{Timeout: time.Second}

func login() error {
	var err error
	for try := 0; try < 3; try++ {
		if _, err = client.Get("http://login/token"); err == nil {
			return nil
		}
		time.Sleep(time.Second)
	}
	return &loginError{err}
}

func main() {
	http.HandleFunc("/level", func(w http.ResponseWriter, r *http.Request) {
		for try := 0; try < 4; try++ {
			err := login()
			if err == nil || errors.Is(err, &loginError{}) {
				return
			}
			time.Sleep(time.Second)
		}
	})
	http.ListenAndServe(":8080", nil)
}
