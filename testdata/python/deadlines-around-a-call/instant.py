import httpx
import asyncio


async def f(u, d):
    async with asyncio.timeout_at(d):
        await httpx.AsyncClient(timeout=None).get(u)
