import json
import os

import requests
from flask import Flask

app = Flask(__name__)
OPTIONS = {"headers": {"Accept": "application/json"}}
OVERRIDES = os.environ.get("HTTP_OVERRIDES")

if OVERRIDES:
    for name, value in json.loads(OVERRIDES).items():
        OPTIONS[name] = value


@app.get("/levels")
def levels():
    return requests.get("http://stock/levels", **OPTIONS).text
