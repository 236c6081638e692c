import time
import requests


class C:
    def __init__(self, sleep=time.sleep):
        self._sleep = sleep

    def f(self, u):
        for i in range(4):
            try:
                return requests.get(u, timeout=1)
            except requests.RequestException:
                self._sleep(2)
