import requests
from flask import Flask
from requests.adapters import HTTPAdapter, Retry

app = Flask(__name__)

OPTIONS = {"headers": {"Accept": "application/json"}}
BOUNDED = OPTIONS.copy()
BOUNDED["timeout"] = 5

BUSY = [503]
BUSY_OR_BROKEN = list(BUSY)
BUSY_OR_BROKEN.append(500)

session = requests.Session()
session.mount("http://", HTTPAdapter(max_retries=Retry(total=2, status_forcelist=BUSY)))


@app.get("/levels")
def levels():
    return session.get("http://stock/levels", **BOUNDED).text


@app.get("/report")
def report():
    return requests.get("http://reports/latest", **OPTIONS).text
