import requests
import time


def go():
    return requests.post("http://x/orders", timeout=1)


def f():
    r = go()
    for n in range(3):
        if r.ok:
            break
        time.sleep(1)
        r = go()
    return r
