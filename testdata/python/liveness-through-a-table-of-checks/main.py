import os
import time
from fastapi import FastAPI, Depends, Request, HTTPException, APIRouter

app = FastAPI()
import redis

r = redis.from_url(os.environ["REDIS_URL"])
CHECKS = {"redis": r.ping}


@app.get("/health")
def h():
    return {name: check() for name, check in CHECKS.items()}
