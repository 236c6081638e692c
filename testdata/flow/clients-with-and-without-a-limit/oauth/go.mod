module example.com/oauth
