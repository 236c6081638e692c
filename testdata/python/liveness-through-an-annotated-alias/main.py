import os
import time
from fastapi import FastAPI, Depends, Request, HTTPException, APIRouter

app = FastAPI()
from typing import Annotated
from sqlalchemy.ext.asyncio import create_async_engine, async_sessionmaker, AsyncSession
from sqlalchemy import text

S = async_sessionmaker(create_async_engine(os.environ["DATABASE_URL"]))


async def db():
    async with S() as s:
        yield s


Db = Annotated[AsyncSession, Depends(db)]


@app.get("/health")
async def h(s: Db):
    await s.execute(text("select 1"))
