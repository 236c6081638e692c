module example.com/app

go 1.24

require github.com/avast/retry-go/v4 v4.6.0
