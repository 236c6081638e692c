import requests


class C:
    def __init__(self):
        self.s = requests.Session()

    def call(self, verb, u):
        return getattr(self.s, verb)(u)
