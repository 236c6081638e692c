import requests

requests.get("https://stock.example.net/levels")
