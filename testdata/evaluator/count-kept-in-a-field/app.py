import time

import requests
from flask import Flask

app = Flask(__name__)


class Download:
    def __init__(self):
        self.failures = 0

    def run(self):
        while True:
            try:
                return requests.get("http://stock/report", timeout=1).text
            except requests.RequestException:
                self.failures += 1
                if self.failures == 4:
                    raise
                time.sleep(1)


class Levels:
    def read(self):
        self.left = 3
        for _ in range(10):
            try:
                return requests.get("http://stock/level", timeout=1).text
            except requests.RequestException:
                self.left -= 1
                if not self.left:
                    raise
                time.sleep(1)


levels = Levels()


@app.get("/report")
def report():
    return Download().run()


@app.get("/level")
def level():
    return levels.read()
