module example.com/ongoing
