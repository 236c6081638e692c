import time
import requests

WAITS = [1, 2, 4]


def f(u):
    for i in range(len(WAITS) + 1):
        try:
            return requests.get(u, timeout=1)
        except requests.RequestException:
            if i == len(WAITS):
                raise
            time.sleep(WAITS[i])
