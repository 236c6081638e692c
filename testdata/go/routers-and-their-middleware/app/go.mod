module example.com/app

go 1.24

require (
	github.com/gin-gonic/gin v1.10.0
	github.com/go-chi/chi/v5 v5.2.1
	github.com/gorilla/mux v1.8.1
	github.com/labstack/echo/v4 v4.13.3
)
