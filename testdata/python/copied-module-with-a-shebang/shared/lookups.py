#!/usr/bin/env python3
import httpx

client = httpx.Client(base_url="http://stock:9000")


def look_up(name, exact):
    """Both branches turn the timeout off, which is one finding."""
    name = name.strip()
    name = name.lower()
    if exact:
        return client.get(f"/items/{name}", timeout=None)
    return client.get("/items", params={"like": name}, timeout=None)
