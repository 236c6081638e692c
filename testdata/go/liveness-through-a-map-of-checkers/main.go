package main

import (
	"context"
	"database/sql"
	"net/http"
	"os"
)

type Checker interface {
	Check(context.Context) error
}

type dbc struct {
	db *sql.DB
}

func (d dbc) Check(c context.Context) error {
	return d.db.PingContext(c)
}

type H struct {
	cs map[string]Checker
}

func (h *H) Add(n string, c Checker) {
	h.cs[n] = c
}

func (h *H) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for _, c := range h.cs {
		if err := c.Check(r.Context()); err != nil {
			w.WriteHeader(503)
			return
		}
	}
}

func main() {
	db, _ := sql.Open("pgx", os.Getenv("DATABASE_URL"))
	h := &H{cs: map[string]Checker{}}
	h.Add("db", dbc{db})
	m := http.NewServeMux()
	m.Handle("GET /health", h)
	http.ListenAndServe(":8000", m)
}
