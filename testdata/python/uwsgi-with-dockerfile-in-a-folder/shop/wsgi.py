import requests
from flask import Flask

app = Flask(__name__)


@app.get("/levels")
def levels():
    return requests.get("http://stock/levels").json()
