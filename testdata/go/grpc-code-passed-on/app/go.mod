module example.com/app

go 1.24

require (
	example.com/shop/proto v0.4.0
	github.com/grpc-ecosystem/go-grpc-middleware/v2 v2.3.3
	google.golang.org/grpc v1.74.2
)
