import httpx
from flask import Flask, g

app = Flask(__name__)


def client() -> httpx.Client:
    return g.clients["stock"]


@app.get("/level")
def level():
    return client().get("http://stock/level").json()
