import requests

print(requests.get("https://updates.example.com/latest").text)
