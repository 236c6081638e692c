import redis
import requests
from flask import Flask, abort

app = Flask(__name__)
cache = redis.Redis(host="cache")


@app.post("/projects/<name>")
def create(name):
    found = requests.get(f"http://forge:9000/repos/{name}", timeout=2)
    is_taken = cache.get(name)
    if is_taken:
        abort(409)
    elif found.status_code == 404:
        requests.post("http://forge:9000/repos", json={"name": name})
    return "created"


@app.post("/teams/<name>")
def create_team(name):
    found = requests.get(f"http://forge:9000/teams/{name}", timeout=2)
    with app.app_context():
        cache.incr(name)
        if found.status_code == 404:
            requests.post("http://forge:9000/teams", json={"name": name})
    return "created"
