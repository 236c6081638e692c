package main

import (
	"context"
	"net/http"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/segmentio/kafka-go"
)

var client = &http.Client{Timeout: 2 * time.Second}

func main() {
	for try := 0; try < 3; try++ {
		if _, err := client.Get("http://taxes:9000/rates"); err == nil {
			break
		}
		time.Sleep(time.Second)
	}

	connection, _ := amqp.Dial("amqp://rabbit:5672")
	channel, _ := connection.Channel()
	orders, _ := channel.Consume("orders", "", true, false, false, false, nil)
	go func() {
		for order := range orders {
			reserve(order.MessageId)
		}
	}()

	reader := kafka.NewReader(kafka.ReaderConfig{Brokers: []string{"kafka:9092"}, Topic: "items"})
	for {
		message, err := reader.ReadMessage(context.Background())
		if err != nil {
			continue
		}
		reprice(string(message.Key))
	}
}

func reserve(id string) {
	for try := 0; try < 3; try++ {
		if _, err := client.Get("http://stock:9000/" + id); err == nil {
			return
		}
		time.Sleep(time.Second)
	}
}

func reprice(id string) {
	for try := 0; try < 3; try++ {
		if _, err := client.Get("http://prices:9000/" + id); err == nil {
			return
		}
		time.Sleep(time.Second)
	}
}
