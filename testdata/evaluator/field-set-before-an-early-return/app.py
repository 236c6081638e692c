import time

import requests
from flask import Flask

app = Flask(__name__)


class Stock:
    def __init__(self):
        self.tries = 3

    def level(self):
        try:
            requests.get("http://login/token", timeout=1)
        except requests.RequestException:
            self.tries = 1
            return None
        for _ in range(10):
            try:
                return requests.get("http://stock/level", timeout=1).json()
            except requests.RequestException:
                self.tries -= 1
                if self.tries == 0:
                    raise
                time.sleep(1)


@app.get("/level")
def level():
    return Stock().level()
