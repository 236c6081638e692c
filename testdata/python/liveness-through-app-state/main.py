import os
import time
from fastapi import FastAPI, Depends, Request, HTTPException, APIRouter
import asyncpg
from contextlib import asynccontextmanager


@asynccontextmanager
async def life(app):
    app.state.pool = await asyncpg.create_pool(os.environ["DATABASE_URL"])
    yield


app = FastAPI(lifespan=life)


@app.get("/health")
async def h(request: Request):
    async with request.app.state.pool.acquire() as c:
        await c.fetchval("select 1")
