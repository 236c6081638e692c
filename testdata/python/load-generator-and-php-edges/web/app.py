import requests
from flask import Flask

app = Flask(__name__)


@app.get("/")
def page():
    return [requests.get(url, timeout=1).json() for url in ["http://ratings/top", "http://catalogue/new"]]
