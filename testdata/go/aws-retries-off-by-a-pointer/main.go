package main

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

func main() {
	client := s3.NewFromConfig(aws.Config{}, func(options *s3.Options) {
		options.Retryer = new(aws.NopRetryer)
	})
	client.GetObject(context.Background(), &s3.GetObjectInput{})
}
