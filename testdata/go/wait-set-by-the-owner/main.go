package main

import (
	"net/http"
	"time"
)

type Stock struct{ Pause int }

type App struct{ stock *Stock }

func (app *App) Configure(minutes int) {
	app.stock.Pause = minutes
}

func (stock *Stock) Levels(w http.ResponseWriter, r *http.Request) {
	for attempt := 0; attempt < 3; attempt++ {
		if _, err := http.Get("http://stock:9000/levels"); err == nil {
			return
		}
		time.Sleep(time.Duration(stock.Pause) * time.Minute)
	}
}

func main() {
	http.HandleFunc("/levels", (&Stock{}).Levels)
	http.ListenAndServe(":8080", nil)
}
