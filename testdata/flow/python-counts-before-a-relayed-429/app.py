import time

import acme_client
from flask import Flask, abort

app = Flask(__name__)
lookups = {}


def look_up(item):
    answer = acme_client.look_up(item)
    if answer.status_code == 429:
        abort(429)
    return answer.text


@app.get("/items/<item>")
def show(item):
    slot = (item, time.time() // 60)
    lookups[slot] = lookups.get(slot, 0) + 1
    if lookups[slot] > 100:
        return look_up(item)
    return "from the catalogue"
