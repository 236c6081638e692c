module example.com/api

go 1.24

require (
	github.com/acme/protos v1.0.0
	google.golang.org/grpc v1.70.0
)
