import axios from "axios";
import express from "express";
import { load } from "settings-loader";

let settings;
let token;

function config() {
  if (!settings) {
    settings = load();
  }
  return settings;
}

async function authorised() {
  if (!token) {
    token = (await axios.get("http://login/token", { timeout: 1000, params: config() })).data.token;
  }
  return token;
}

const app = express();

app.get("/level", async (_request, response) => {
  for (let attempt = 0; attempt < 3; attempt++) {
    try {
      const headers = { authorization: await authorised() };
      return response.json((await axios.get("http://stock/level", { timeout: 1000, headers, params: config() })).data);
    } catch {
      token = undefined;
    }
  }
  response.sendStatus(502);
});

app.listen(8080);
