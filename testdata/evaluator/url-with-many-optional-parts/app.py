import requests
from flask import Flask, request

app = Flask(__name__)


@app.get("/items")
def items():
    url = "http://stock/items?page=1"
    if request.args.get("new"):
        url += "&new=1"
    if request.args.get("used"):
        url += "&used=1"
    if request.args.get("sale"):
        url += "&sale=1"
    if request.args.get("local"):
        url += "&local=1"
    return requests.get(url).text
