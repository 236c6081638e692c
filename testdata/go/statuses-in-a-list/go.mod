module example.com/prices

go 1.24

require github.com/cenkalti/backoff/v4 v4.3.0
