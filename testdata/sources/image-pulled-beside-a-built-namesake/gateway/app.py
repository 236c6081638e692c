import os

import requests

for _ in range(int(os.environ.get("TRIES", "3"))):
    try:
        requests.post("https://orders.example.net/orders")
        break
    except requests.RequestException:
        pass
