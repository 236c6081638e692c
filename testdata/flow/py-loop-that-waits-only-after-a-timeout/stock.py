import time

import requests


def levels():
    for _ in range(3):
        try:
            return requests.get("https://stock.example.net/levels", timeout=1)
        except requests.ReadTimeout:
            time.sleep(3)
        except requests.RequestException:
            continue
