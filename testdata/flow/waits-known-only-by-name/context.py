import requests


def f(u, ctx):
    for i in range(4):
        try:
            return requests.get(u, timeout=1)
        except requests.RequestException:
            ctx.sleep(2)
