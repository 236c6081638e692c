const express = require("express");

const app = express();

app.get("/me", async (request, response) => {
  const controller = new AbortController();
  const pending = fetch("http://users/me", { signal: controller.signal });
  const timer = setTimeout(() => controller.abort(), 3000);
  const answer = await pending;
  clearTimeout(timer);
  response.sendStatus(answer.status);
});

app.get("/orders", async (request, response) => {
  const controller = new AbortController();
  const pending = fetch("http://orders/mine", { signal: controller.signal });
  const answer = await pending;
  setTimeout(() => controller.abort(), 3000);
  response.sendStatus(answer.status);
});

app.listen(80);
