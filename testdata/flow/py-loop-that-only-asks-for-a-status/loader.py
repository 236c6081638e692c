import time

import requests


def load(address):
    while True:
        try:
            if requests.get(address, timeout=1).status_code == 200:
                break
        except requests.ConnectionError:
            pass
        time.sleep(1)
