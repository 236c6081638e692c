module example.com/pusher
