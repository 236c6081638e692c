import requests
from flask import Flask

app = Flask(__name__)
VALUES = {"proxy": None, "certificate": None, "banner": None, "theme": None, "timeout": 5}


def setting(name):
    for source in ("flags", "variables", "file", "vault", "defaults", "profile", "site", "user"):
        for prefix in ("app", "service", "global"):
            app.logger.debug("looking in %s for %s.%s", source, prefix, name)
    return VALUES[name]


@app.get("/stock")
def stock():
    for unset in (setting("proxy"), setting("certificate"), setting("banner"), setting("theme")):
        app.logger.debug("unset: %s", unset)
    return requests.get("http://stock/items", timeout=setting("timeout")).text
