import requests
from flask import Flask

app = Flask(__name__)


@app.get("/level")
def level():
    failures = 0
    while True:
        try:
            return requests.get("http://stock.example.com/level", timeout=1).text
        except requests.RequestException as error:
            if "busy" in str(error):
                failures += 1
                if failures > 3:
                    raise
                continue
            failures += 1
            if failures > 3:
                raise
