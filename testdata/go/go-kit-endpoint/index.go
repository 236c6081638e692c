package main

import (
	"context"
	"net/url"

	httptransport "github.com/go-kit/kit/transport/http"
)

func init() {
	index, _ := url.Parse("http://index:9000/names")
	httptransport.NewClient("GET", index, httptransport.EncodeJSONRequest, nil).Endpoint()(context.Background(), nil)
}
