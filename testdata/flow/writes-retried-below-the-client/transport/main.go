package main

import (
	"net/http"
	"time"
)

type rt struct {
	next http.RoundTripper
}

func (t rt) RoundTrip(r *http.Request) (resp *http.Response, err error) {
	for i := 0; i < 3; i++ {
		resp, err = t.next.RoundTrip(r)
		if err == nil && resp.StatusCode < 500 {
			break
		}
		time.Sleep(time.Second)
	}
	return
}

var c = &http.Client{Timeout: 10 * time.Second, Transport: rt{http.DefaultTransport}}

func main() {
	http.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		c.Post("http://x/o", "", nil)
	})
	http.ListenAndServe(":80", nil)
}
