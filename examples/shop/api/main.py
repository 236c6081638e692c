from clients import orders
from fastapi import FastAPI, Request
from slowapi import Limiter
from slowapi.util import get_remote_address
from summary import summarize

app = FastAPI()
limiter = Limiter(key_func=get_remote_address)


@app.get("/summary")
@limiter.limit("10/minute")
def summary(request: Request, text: str) -> dict[str, str]:
    return {"summary": summarize(text)}


@app.post("/checkout")
def checkout(cart: dict[str, int]) -> dict[str, int]:
    return {"status": orders.post("/orders", json=cart).status_code}
