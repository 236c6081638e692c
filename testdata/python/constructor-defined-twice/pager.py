import requests


class Pager:
    def __init__(self, config):
        self.config = config

    def __init__(self, config):
        self.config = config
        requests.post("http://alerts:9000/integrations")
