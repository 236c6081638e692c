STOCK_URL = "http://stock:8080"
