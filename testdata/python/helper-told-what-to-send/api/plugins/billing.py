from sending import send


class Billing:
    def charge(self):
        return send("POST", "http://billing/charges")


if __name__ == "__main__":
    Billing().charge()
