import requests

M = {"get": requests.get, "post": requests.post}


def f(u, m):
    return M[m](u)
