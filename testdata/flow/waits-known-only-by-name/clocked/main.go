package main

import (
	"github.com/jonboulle/clockwork"
	"net/http"
	"time"
)

var c = &http.Client{Timeout: time.Second}

type S struct {
	clock clockwork.Clock
}

func (s *S) H(w http.ResponseWriter, r *http.Request) {
	for i := 0; i < 3; i++ {
		if _, err := c.Get("http://x"); err == nil {
			return
		}
		s.clock.Sleep(time.Second)
	}
}

func main() {
	s := &S{clockwork.NewRealClock()}
	http.HandleFunc("/", s.H)
	http.ListenAndServe(":80", nil)
}
