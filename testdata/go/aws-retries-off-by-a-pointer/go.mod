module example.com/api

go 1.24

require (
	github.com/aws/aws-sdk-go-v2 v1.36.0
	github.com/aws/aws-sdk-go-v2/service/s3 v1.76.0
)
