const cache = require("acme-cache");
const app = require("express")();

async function read(url) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await fetch(url, { signal: AbortSignal.timeout(1000) });
    } catch (error) {
      if (attempt === 3) return cache.stale(url);
    }
    await new Promise((done) => setTimeout(done, 100 * Math.random()));
  }
}

app.get("/level", async (request, response) => {
  let answer;
  while (!answer) {
    answer = await read("http://stock.example.com/level");
  }
  response.send(answer);
});

app.get("/price", async (request, response) => {
  let answer;
  while (!answer) {
    answer = await fetch("http://prices.example.com/", { signal: AbortSignal.timeout(1000) }).catch(() => null);
  }
  response.send(answer);
});

app.listen(8080);
