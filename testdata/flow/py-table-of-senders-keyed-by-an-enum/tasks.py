from enum import Enum

import requests
from celery import Celery

app = Celery("hooks")


class Scheme(str, Enum):
    HTTP = "http"
    LOG = "log"


def post(url):
    return requests.post(url, timeout=3).ok


def log(url):
    return True


@app.task(bind=True)
def deliver(self, scheme, url):
    send = {Scheme.HTTP: post, Scheme.LOG: log}.get(scheme)
    if not send(url):
        self.retry(max_retries=5)
