import requests
import functools

s = requests.Session()
s.request = functools.partial(s.request, timeout=5)


def f():
    return s.get("http://x/a")
