package main

import (
	"math/rand"
	"net/http"
	"os"
	"time"

	"example.net/registry"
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

func describe(subject any) string {
	if inner := registry.Unwrap(subject); inner != nil {
		return describe(inner)
	}
	return ""
}

func publish(subject any) {
	for try := 0; try < 3; try++ {
		err := registry.Publish(subject)
		if err == nil {
			return
		}
		println(describe(err))
		time.Sleep(time.Duration(rand.Intn(1000)) * time.Millisecond)
	}
}

func main() {
	if os.Getenv("USE_REGISTRY") == "true" {
		awaitRegistry()
	}
	http.HandleFunc("GET /repair", func(w http.ResponseWriter, r *http.Request) { repair("root", r.Form["child"]) })
	http.ListenAndServe(":8080", nil)
}
