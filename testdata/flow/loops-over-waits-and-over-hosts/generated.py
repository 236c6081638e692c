import time
import requests


def delays():
    d = 1
    for _ in range(5):
        yield d
        d *= 2


def f(u):
    for d in delays():
        r = requests.get(u, timeout=3)
        if r.ok:
            return r
        time.sleep(d)
