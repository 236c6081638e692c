module example.com/api

go 1.23

require (
	example.com/vault v1.0.0
	github.com/gin-gonic/gin v1.10.0
	github.com/jmoiron/sqlx v1.4.0
	github.com/labstack/echo/v4 v4.12.0
)
