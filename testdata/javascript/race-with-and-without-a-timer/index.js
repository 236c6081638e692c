const axios = require('axios');
const express = require('express');

const app = express();

const users = axios.create({ baseURL: 'http://users' });
const primary = axios.create({ baseURL: 'http://primary' });
const mirror = axios.create({ baseURL: 'http://mirror' });
const late = (ms) => new Promise((_, reject) => setTimeout(() => reject(new Error('late')), ms));

app.get('/me', async (request, response) => {
  response.json(await Promise.race([late(2000), users.get('/me')]));
});

app.get('/stock', async (request, response) => {
  response.json(await Promise.race([primary.get('/stock'), mirror.get('/stock')]));
});

app.listen(3000);
