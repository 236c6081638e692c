module example.com/app

go 1.24

require (
	github.com/avast/retry-go/v4 v4.7.0
	github.com/cenkalti/backoff/v5 v5.0.2
	github.com/go-resty/resty/v2 v2.16.2
	github.com/redis/go-redis/v9 v9.7.0
	resty.dev/v3 v3.0.0-alpha.6
)
