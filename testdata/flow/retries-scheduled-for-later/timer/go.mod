module example.com/timer
