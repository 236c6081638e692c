import requests


def reserve():
    response = requests.post("http://stock:9000/reserve", timeout=1)
    retries = 0
    while response.status_code >= 500 and retries < 1:
        response = requests.post("http://stock:9000/reserve", timeout=1)
        retries += 1
    return response


reserve()
