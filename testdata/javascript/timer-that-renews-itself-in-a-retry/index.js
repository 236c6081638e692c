const express = require('express');

const app = express();
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

class Cache {
  constructor() {
    this.entries = new Map();
    this.timer = setTimeout(() => this.empty(), 10000);
  }

  empty() {
    this.entries.clear();
    this.timer = setTimeout(() => this.empty(), 10000);
  }
}

app.get('/users', async (request, reply) => {
  for (let attempt = 0; attempt < 3; attempt++) {
    try {
      const cache = new Cache();
      cache.entries.set('users', await fetch('http://users/all', { signal: AbortSignal.timeout(1000) }));
      return reply.sendStatus(200);
    } catch (error) {
      await pause(250);
    }
  }
  reply.sendStatus(502);
});

app.listen(3000);
