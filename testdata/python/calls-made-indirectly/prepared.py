import requests


def f(u):
    s = requests.Session()
    return s.send(s.prepare_request(requests.Request("POST", u)))
