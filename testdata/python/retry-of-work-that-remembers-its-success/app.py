import time

import requests
from flask import Flask

app = Flask(__name__)


class Registry:
    def __init__(self):
        self.state = "new"

    def register(self):
        if self.state == "registered":
            return
        requests.get("http://registry/join", timeout=2).raise_for_status()
        self.state = "registered"


@app.get("/join")
def join():
    registry = Registry()
    for _ in range(4):
        try:
            registry.register()
            return "joined"
        except requests.RequestException:
            time.sleep(2)
    return "not joined", 503
