module example.com/mirror

go 1.24

require github.com/go-kit/kit v0.13.0
