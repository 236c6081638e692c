package main

import (
	"database/sql"
	"github.com/julienschmidt/httprouter"
	"net/http"
	"os"
)

func main() {
	db, _ := sql.Open("pgx", os.Getenv("DATABASE_URL"))
	r := httprouter.New()
	r.GET("/health", func(w http.ResponseWriter, q *http.Request, _ httprouter.Params) {
		if db.Ping() != nil {
			w.WriteHeader(503)
		}
	})
	http.ListenAndServe(":8000", r)
}
