package main

import (
	"errors"
	"net/http"

	"github.com/redis/go-redis/v9"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"
)

type Account struct {
	Active bool
}

var cache = redis.NewClient(&redis.Options{Addr: "cache:6379"})
var db, _ = gorm.Open(postgres.Open("postgres://db/shop"))

func prices(w http.ResponseWriter, r *http.Request) {
	cached, err := cache.Get(r.Context(), "prices").Result()
	if err == nil {
		w.Write([]byte(cached))
		return
	}
	http.Post("http://prices/quote", "", nil)
}

func rates(w http.ResponseWriter, r *http.Request) {
	if _, err := cache.Get(r.Context(), "rates").Result(); err != nil {
		http.Post("http://rates/quote", "", nil)
	}
}

func accounts(w http.ResponseWriter, r *http.Request) {
	var account Account
	if err := db.First(&account).Error; err != nil {
		return
	}
	if !account.Active {
		return
	}
	http.Post("http://accounts/touch", "", nil)
}

func plans(w http.ResponseWriter, r *http.Request) {
	err := db.First(&Account{}).Error
	if !errors.Is(err, gorm.ErrRecordNotFound) {
		return
	}
	http.Post("http://plans/create", "", nil)
}

func tables(w http.ResponseWriter, r *http.Request) {
	if err := db.AutoMigrate(&Account{}); err != nil {
		return
	}
	http.Post("http://tables/ready", "", nil)
}

func main() {
	http.HandleFunc("/prices", prices)
	http.HandleFunc("/rates", rates)
	http.HandleFunc("/accounts", accounts)
	http.HandleFunc("/plans", plans)
	http.HandleFunc("/tables", tables)
	http.ListenAndServe(":8080", nil)
}
