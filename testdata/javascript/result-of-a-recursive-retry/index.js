const express = require('express');

const app = express();
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function fetchAgain(url, retries) {
  const response = await fetch(url, { signal: AbortSignal.timeout(1000) });
  if (response.status >= 500 && retries < 2) {
    await pause(100);
    return fetchAgain(url, retries + 1);
  }
  return [response, retries];
}

app.get('/me', async (request, reply) => {
  for (let attempt = 0; attempt < 3; attempt++) {
    const [response] = await fetchAgain('http://users/me', 0);
    if (response.ok) {
      return reply.json(await response.json());
    }
    await pause(500);
  }
  reply.sendStatus(502);
});

app.get('/orders', async (request, reply) => {
  let response;
  while (!response) {
    [response] = await fetchAgain('http://orders/mine', 0);
  }
  reply.sendStatus(response.status);
});

app.listen(3000);
