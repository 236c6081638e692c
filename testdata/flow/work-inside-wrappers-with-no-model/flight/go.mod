module example.com/flight
