const axios = require('axios');
const express = require('express');

const app = express();

const reports = axios.create({ baseURL: 'http://reports' });
const audit = axios.create({ baseURL: 'http://audit' });

async function both(first, second) {
  return [await first, await second];
}

async function finish(work, waits) {
  if (waits) {
    await work;
  }
}

app.get('/summary', async (request, response) => {
  response.json(await both(axios.get('http://users/me', { timeout: 1000 }), reports.get('/latest')));
});

app.get('/visit', async (request, response) => {
  await finish(audit.get('/visits'), false);
  response.end();
});

app.listen(3000);
