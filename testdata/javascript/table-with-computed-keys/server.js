const express = require("express");

const LEVELS = "levels";
const readers = { [LEVELS]: () => fetch("http://stock:9000/levels", { signal: AbortSignal.timeout(1000) }) };

express()
  .get("/levels", async (_, response) => {
    for (let attempt = 0; attempt < 3; attempt++) {
      try {
        return response.send(await readers[LEVELS]());
      } catch {}
    }
  })
  .listen(8080);
