module example.com/api

go 1.24

require (
	github.com/acme/runs v1.0.0
	github.com/jackc/pgx/v5 v5.7.0
)
