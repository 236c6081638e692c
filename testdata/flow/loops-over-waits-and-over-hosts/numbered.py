import time
import requests

WAITS = [1, 2, 4]


def f(u):
    for i, w in enumerate(WAITS, 1):
        try:
            return requests.get(u, timeout=1)
        except requests.RequestException:
            time.sleep(w)
