module example.com/api

go 1.23

require (
	github.com/redis/go-redis/v9 v9.7.0
	gorm.io/driver/postgres v1.5.9
	gorm.io/gorm v1.25.12
)
