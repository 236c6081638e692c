import requests
from flask import Flask
from tenacity import retry, stop_after_attempt, wait_random_exponential

app = Flask(__name__)
patiently = retry(stop=stop_after_attempt(3), wait=wait_random_exponential(multiplier=0.1, max=1))


@patiently
def level(item):
    return requests.get(f"http://stock/levels/{item}", timeout=1).json()


@patiently
def is_available(item):
    return level(item)["count"] > 0


@app.get("/available/<item>")
def available(item):
    return {"available": is_available(item)}
