import requests
from flask import Flask, request

app = Flask(__name__)


@app.get("/keys")
def keys():
    found = None
    for key in request.json["keys"]:
        if key["id"] == request.args["id"]:
            found = key
            break
    if found is None:
        raise LookupError("no such key")
    return requests.get("http://keys/verify", timeout=1).text


@app.get("/members")
def members():
    is_member = False
    while request.stream.readable():
        if request.stream.readline() == request.args["name"]:
            is_member = True
            break
    if not is_member:
        return "", 403
    return requests.get("http://members/list", timeout=1).text


@app.get("/counts")
def counts():
    has_invalid = False
    for item in request.json["items"]:
        if item["price"] < 0:
            has_invalid = True
            continue
        print(item)
    if not has_invalid:
        return "", 204
    return requests.get("http://counts/invalid", timeout=1).text
