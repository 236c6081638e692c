import random
import time

import requests
from flask import Flask

app = Flask(__name__)


@app.get("/before")
def before():
    tries = 0
    while True:
        if tries >= 100:
            raise RuntimeError("stock is down")
        try:
            return requests.get("http://stock:9000/levels", timeout=1).text
        except requests.RequestException:
            tries += 1
            time.sleep(random.random())


@app.get("/before_strict")
def before_strict():
    tries = 0
    while True:
        if tries > 40:
            raise RuntimeError("stock is down")
        try:
            return requests.get("http://stock:9000/levels", timeout=1).text
        except requests.RequestException:
            tries += 1
            time.sleep(random.random())


@app.get("/after")
def after():
    tries = 0
    while True:
        try:
            return requests.get("http://stock:9000/levels", timeout=1).text
        except requests.RequestException:
            tries += 1
            time.sleep(random.random())
        if tries >= 250:
            raise RuntimeError("stock is down")


@app.get("/after_strict")
def after_strict():
    tries = 0
    while True:
        try:
            return requests.get("http://stock:9000/levels", timeout=1).text
        except requests.RequestException:
            tries += 1
            time.sleep(random.random())
        if tries > 1000:
            raise RuntimeError("stock is down")
