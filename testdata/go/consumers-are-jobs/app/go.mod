module example.com/app

go 1.24

require (
	github.com/rabbitmq/amqp091-go v1.10.0
	github.com/segmentio/kafka-go v0.4.47
)
