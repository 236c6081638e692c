import requests
import time


def attempts(n):
    for i in range(n):
        yield i
        time.sleep(2)


def f():
    for _ in attempts(3):
        try:
            return requests.post("http://x/orders", timeout=1)
        except Exception:
            pass
