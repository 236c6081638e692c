package main

import (
	"context"
	"net/http"
	"time"

	httptransport "github.com/go-kit/kit/transport/http"
)

var client = &http.Client{Timeout: 10 * time.Second}

func versions(ctx context.Context, request any) (any, error) {
	response, err := client.Get("http://registry:9000/versions")
	if err != nil {
		return nil, err
	}
	return response.StatusCode, nil
}

func main() {
	mux := http.NewServeMux()
	mux.Handle("GET /versions", httptransport.NewServer(versions, httptransport.NopRequestDecoder, httptransport.EncodeJSONResponse))
	server := &http.Server{Addr: ":8080", WriteTimeout: 5 * time.Second, Handler: mux}
	telemetry := &http.Server{Addr: ":9090", WriteTimeout: 5 * time.Second, Handler: mux}
	go server.ListenAndServe()
	telemetry.ListenAndServe()
}
