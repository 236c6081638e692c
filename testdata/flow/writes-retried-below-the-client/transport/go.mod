module example.com/transport
