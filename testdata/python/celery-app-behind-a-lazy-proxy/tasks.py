import requests
from celery import Celery
from lazy_object_proxy import Proxy

app = Proxy(lambda: Celery("jobs"))


@app.task(autoretry_for=(Exception,), max_retries=3)
def book(order):
    requests.post("https://ledger.example.net/entries", json=order, timeout=2)
