import express from "express";

const [, tries] = [9, 4];

async function levels(this: void, most: number) {
  for (let attempt = 0; attempt < most; attempt++) {
    try {
      return await fetch("http://stock:9000/levels", { signal: AbortSignal.timeout(1000) });
    } catch {
      await new Promise((resolve) => setTimeout(resolve, Math.random() * 100));
    }
  }
}

express()
  .get("/levels", async (_, response) => response.send(await levels(tries)))
  .listen(8080);
