import requests
from flask import Flask

app = Flask(__name__)


@app.get("/levels")
def levels():
    for _ in range(5):
        reply = requests.get("http://stock:9000/levels", allow_redirects=False, timeout=1)
        if not reply.is_redirect:
            return reply.text
    return "too many redirects", 502
