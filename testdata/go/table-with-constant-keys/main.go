package main

import "net/http"

type Kind int

const Levels Kind = iota

func ask() error {
	_, err := http.Get("http://stock:9000/levels")
	return err
}

var readers = map[Kind]func() error{Levels: ask}

func main() {
	http.HandleFunc("/levels", func(w http.ResponseWriter, r *http.Request) {
		for attempt := 0; attempt < 3; attempt++ {
			if readers[Levels]() == nil {
				return
			}
		}
	})
	http.ListenAndServe(":8080", nil)
}
