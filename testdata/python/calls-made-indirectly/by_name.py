import requests


def f(method, u):
    return getattr(requests, method.lower())(u)
