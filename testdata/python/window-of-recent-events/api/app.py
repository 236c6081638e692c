from flask import Flask, request

from sizes import is_too_big

app = Flask(__name__)
recent = []
backlog = []


@app.post("/events")
def record():
    recent.append(request.json)
    while is_too_big(recent):
        recent.pop(0)


@app.post("/jobs")
def submit():
    backlog.append(request.json)


def work():
    return backlog.pop(0)
