package main

import (
	"net/http"

	"example.com/vault"
	"github.com/gin-gonic/gin"
	"github.com/jmoiron/sqlx"
	"github.com/labstack/echo/v4"
)

type Named struct {
	Name string
}

var db, _ = sqlx.Connect("pgx", "postgres://db/shop")

func orders(c *gin.Context) {
	var order Named
	if err := c.ShouldBindJSON(&order); err != nil || order.Name == "" {
		return
	}
	http.Post("http://orders/place", "", nil)
}

func users(c *gin.Context) {
	var user Named
	if err := db.Get(&user, "select name from users"); err != nil || user.Name == "" {
		return
	}
	http.Post("http://users/touch", "", nil)
}

func stores(c *gin.Context) {
	var found *Named
	vault.Open().Inspect(func(entry vault.Entry) { found = &Named{Name: entry.Name} })
	if found == nil {
		return
	}
	http.Post("http://stores/touch", "", nil)
}

func carts(c echo.Context) error {
	cart := new(Named)
	if err := c.Bind(cart); err != nil || cart.Name == "" {
		return err
	}
	_, err := http.Post("http://carts/save", "", nil)
	return err
}

func main() {
	second := echo.New()
	second.POST("/carts", carts)
	go second.Start(":8081")
	first := gin.Default()
	first.POST("/orders", orders)
	first.POST("/users", users)
	first.POST("/stores", stores)
	first.Run()
}
