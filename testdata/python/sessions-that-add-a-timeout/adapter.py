import requests
from requests.adapters import HTTPAdapter


class TimeoutHTTPAdapter(HTTPAdapter):
    def __init__(self, *args, **kwargs):
        self.timeout = kwargs.pop("timeout", 5)
        super().__init__(*args, **kwargs)

    def send(self, request, **kwargs):
        timeout = kwargs.get("timeout")
        if timeout is None:
            kwargs["timeout"] = self.timeout
        return super().send(request, **kwargs)


def mk():
    s = requests.Session()
    a = TimeoutHTTPAdapter(timeout=2.5)
    s.mount("https://", a)
    s.mount("http://", a)
    return s


def f():
    return mk().get("http://x/a")
