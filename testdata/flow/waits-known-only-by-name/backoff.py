import requests


def f(u, backoff):
    for i in range(4):
        try:
            return requests.get(u, timeout=1)
        except requests.RequestException:
            backoff.wait()
