import requests
from flask import Flask
from tenacity import retry, stop_after_attempt

app = Flask(__name__)


@app.get("/")
@retry(stop=stop_after_attempt(3))
def page():
    response = requests.get("http://orders/", timeout=9)
    response.raise_for_status()
    return response.json()
