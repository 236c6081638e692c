import threading
import requests

stop = threading.Event()


def f(u):
    for n in range(4):
        try:
            return requests.get(u, timeout=3)
        except requests.RequestException:
            stop.wait(2)
