import requests
from flask import Flask
from pybreaker import CircuitBreaker
from tenacity import retry, stop_after_attempt

app = Flask(__name__)
breaker = CircuitBreaker(fail_max=5)


@app.get("/")
@retry(stop=stop_after_attempt(3))
@breaker
def page():
    return requests.get("http://stock/", timeout=1).json()
