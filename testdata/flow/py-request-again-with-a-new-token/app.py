import os

import requests
from flask import Flask

app = Flask(__name__)


def levels(authorization):
    reply = requests.get("http://stock:9000/levels", headers={"Authorization": authorization}, timeout=1)
    if reply.status_code == 401:
        with open(os.environ["TOKEN_FILE"]) as token:
            return levels(f"Bearer {token.read()}")
    return reply.text


@app.get("/levels")
def show():
    return levels("none")
