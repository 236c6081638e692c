from authlib.integrations.requests_client import OAuth2Session

bounded = OAuth2Session("id", "secret", scope="read", default_timeout=2)
endless = OAuth2Session("id", "secret", scope="read")


def profile():
    return bounded.get("http://users/me")


def orders():
    return endless.get("http://orders/mine")
