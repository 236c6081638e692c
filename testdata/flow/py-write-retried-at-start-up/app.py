import time

import requests

for _ in range(5):
    if requests.get("https://auth.example.net/keys", timeout=1).ok:
        break
    time.sleep(1)

for _ in range(5):
    if requests.put("http://stock:9000/schema", timeout=1).ok:
        break
    time.sleep(1)
