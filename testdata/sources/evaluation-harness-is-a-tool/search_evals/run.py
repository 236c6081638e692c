import requests

requests.get("https://judge.example.net/scores")
