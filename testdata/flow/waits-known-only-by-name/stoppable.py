import asyncio
import httpx


async def f(u, stop: asyncio.Event):
    for i in range(4):
        try:
            return await httpx.AsyncClient().get(u)
        except httpx.HTTPError:
            try:
                await asyncio.wait_for(stop.wait(), timeout=2)
            except asyncio.TimeoutError:
                pass
