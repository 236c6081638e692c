from requests_oauthlib import OAuth2Session


def f(t):
    return OAuth2Session("id", token=t).get("https://api.x.com/me")
