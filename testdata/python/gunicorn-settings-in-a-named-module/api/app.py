import requests
import os
from flask import Flask

app = Flask(__name__)


@app.get("/a")
def a():
    return requests.get("http://x/a", timeout=45).text
