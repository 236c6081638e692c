import acme_bus
from tenacity import retry, stop_after_attempt, wait_fixed


class Bus:
    def __init__(self):
        self.state = "closed"

    def open(self):
        if self.state == "open":
            return
        acme_bus.Client(host="bus").publish("hello")
        self.state = "open"

    @retry(stop=stop_after_attempt(3), wait=wait_fixed(2))
    def open_patiently(self):
        self.open()
