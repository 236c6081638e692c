package main

import (
	"net/http"
	"os"

	"github.com/alecthomas/kingpin/v2"
)

func main() {
	app := kingpin.New("shop", "").DefaultEnvars()
	stock := app.Flag("stock-url", "").Default("http://localhost").String()
	app.Parse(os.Args[1:])
	http.HandleFunc("/", func(http.ResponseWriter, *http.Request) {
		http.Get(*stock + "/items")
	})
	http.ListenAndServe(":80", nil)
}
