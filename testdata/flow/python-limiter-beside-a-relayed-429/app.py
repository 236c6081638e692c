import time

import acme_client
from flask import Flask, abort, request

app = Flask(__name__)
hits = {}


@app.get("/items")
def items():
    session = acme_client.check_session(request.headers["Authorization"])
    if session.status_code == 429:
        return "try later", 503
    minute = (request.remote_addr, time.time() // 60)
    hits[minute] = hits.get(minute, 0) + 1
    if hits[minute] > 100:
        abort(429)
    return "items"
