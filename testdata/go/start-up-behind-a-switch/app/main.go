package main

import (
	"net/http"
	"os"
	"time"
)

var client = &http.Client{Timeout: 2 * time.Second}

func awaitRegistry() {
	for try := 0; try < 10; try++ {
		if _, err := client.Get("http://registry:9000/ready"); err == nil {
			return
		}
		time.Sleep(time.Second)
	}
}

func repair(node string, children []string) {
	if _, err := client.Get("http://tree:9000/" + node); err == nil {
		return
	}
	for _, child := range children {
		repair(child, children[1:])
	}
}

func main() {
	if os.Getenv("USE_REGISTRY") == "true" {
		awaitRegistry()
	}
	http.HandleFunc("GET /repair", func(w http.ResponseWriter, r *http.Request) { repair("root", r.Form["child"]) })
	http.ListenAndServe(":8080", nil)
}
