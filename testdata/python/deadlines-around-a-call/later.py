import asyncio
import httpx


async def f(u):
    coro = httpx.AsyncClient(timeout=None).get(u)
    return await asyncio.wait_for(coro, 5)
