import requests
from flask import Flask, request

app = Flask(__name__)


@app.get("/names")
def names():
    if not (request.args.get("name") or "").strip():
        return "", 400
    return requests.get("http://names/find", timeout=1).text


@app.get("/modes")
def modes():
    if (request.args.get("mode") or "local").lower() != "remote":
        return "", 204
    return requests.get("http://modes/remote", timeout=1).text


@app.get("/owners")
def owners():
    if not (request.json or {}).get("owner"):
        return "", 400
    return requests.get("http://owners/find", timeout=1).text
