import requests


def call(hosts):
    for i in range(len(hosts)):
        try:
            return requests.get(hosts[i], timeout=1)
        except requests.RequestException:
            continue
