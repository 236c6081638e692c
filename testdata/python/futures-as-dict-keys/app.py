from concurrent.futures import ThreadPoolExecutor, as_completed

import requests
from flask import Flask

app = Flask(__name__)


def load(url):
    return requests.get(url, timeout=2).json()


@app.get("/")
def page():
    with ThreadPoolExecutor() as pool:
        parts = {pool.submit(load, url): url for url in ["http://prices/all", "http://stock/all"]}
        extras = {pool.submit(load, "http://reviews/all"): "reviews"}
        return [part.result() for part in as_completed(parts | extras)]
