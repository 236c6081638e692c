import requests


class S(requests.Session):
    def request(self, *a, **k):
        k.setdefault("timeout", 5)
        return super().request(*a, **k)


def f():
    return S().get("http://x/a")
