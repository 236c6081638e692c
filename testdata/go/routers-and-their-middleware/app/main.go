package main

import (
	"context"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"github.com/gorilla/mux"
	"github.com/labstack/echo/v4"
)

func ginDeadline(c *gin.Context) {
	ctx, cancel := context.WithTimeout(c.Request.Context(), time.Second)
	defer cancel()
	c.Request = c.Request.WithContext(ctx)
	c.Next()
}

func echoDeadline(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		ctx, cancel := context.WithTimeout(c.Request().Context(), time.Second)
		defer cancel()
		c.SetRequest(c.Request().WithContext(ctx))
		return next(c)
	}
}

func deadline(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "" {
			http.Error(w, "who are you", http.StatusUnauthorized)
			return
		}
		ctx, cancel := context.WithTimeout(r.Context(), time.Second)
		defer cancel()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

func relay(variable string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { get(r.Context(), http.DefaultClient, os.Getenv(variable)) }
}

func main() {
	c := chi.NewRouter()
	c.Route("/chi", func(r chi.Router) {
		r.Use(middleware.Logger, middleware.Timeout(time.Second))
		r.Get("/{id}", relay("CARTS_URL"))
	})
	c.Get("/open", func(w http.ResponseWriter, r *http.Request) { http.Get(os.Getenv("OPEN_URL")) })

	g := gin.Default()
	g.Group("/gin", ginDeadline).GET("/:id", func(c *gin.Context) {
		get(c.Request.Context(), http.DefaultClient, os.Getenv("GIFTS_URL"))
	})
	go g.Run(":8081")

	e := echo.New()
	e.Use(echoDeadline)
	e.GET("/echo", func(c echo.Context) error {
		return get(c.Request().Context(), http.DefaultClient, os.Getenv("EVENTS_URL"))
	})
	go e.Start(":8082")

	m := mux.NewRouter()
	api := m.PathPrefix("/api").Subrouter()
	api.Use(deadline)
	api.HandleFunc("/maps", relay("MAPS_URL")).Methods(http.MethodGet)
	c.Mount("/gorilla", http.StripPrefix("/gorilla", m))
	log.Fatal(http.ListenAndServe(":8080", c))
}
