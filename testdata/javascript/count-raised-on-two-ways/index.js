const express = require('express');

const app = express();
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function send(count, url) {
  try {
    const response = await fetch(url, { method: 'POST', signal: AbortSignal.timeout(1000) });
    if (response.status >= 500) {
      count++;
      if (count <= 3) {
        await pause(250 * count);
        return send(count, url);
      }
    }
    return response;
  } catch (error) {
    count++;
    if (count <= 3) {
      await pause(250 * count);
      return send(count, url);
    }
    throw error;
  }
}

app.post('/orders', async (request, reply) => {
  reply.sendStatus((await send(0, 'http://orders/new')).status);
});

app.listen(3000);
