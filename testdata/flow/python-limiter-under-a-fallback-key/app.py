import functools
import time
from collections import defaultdict

from fastapi import FastAPI, HTTPException

app = FastAPI()
recent = defaultdict(list)


def limited(handler):
    @functools.wraps(handler)
    async def wrapper(request=None):
        caller = request.client.host if request else "anyone"
        now = time.time()
        recent[caller] = [moment for moment in recent[caller] if moment > now - 60]
        if len(recent[caller]) >= 30:
            raise HTTPException(status_code=429)
        recent[caller].append(now)
        return await handler()

    return wrapper


@limited
async def levels():
    return {}


@app.get("/levels")
async def show():
    return await levels()
