import requests
import gevent


def f(u):
    with gevent.Timeout(5):
        requests.get(u)
