import requests


def reserve():
    response = requests.post("http://stock:9000/reserve", timeout=1)
    retries = 0
    while response.status_code >= 500 and retries < 1:
        response = requests.post("http://stock:9000/reserve", timeout=1)
        retries += 1
    return response


def release(order):
    response = requests.post("http://stock:9000/release", json=dict(order), timeout=1)
    print(response.status_code)
    for _ in range(1):
        if response.status_code < 500:
            break
        response = requests.post("http://stock:9000/release", json=dict(order), timeout=1)
    return response


reserve()
