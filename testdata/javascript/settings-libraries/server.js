import express from "express";
import { settings } from "./settings.js";

async function load({ url, tries }) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await fetch(`${url}/items`, { signal: AbortSignal.timeout(1000) });
    } catch (error) {
      if (attempt >= tries) throw error;
    }
  }
}

const app = express();
app.get("/typed", async (request, response) => response.json(await load(settings.typed)));
app.get("/checked", async (request, response) => response.json(await load(settings.checked)));
app.get("/validated", async (request, response) => response.json(await load(settings.validated)));
app.get("/declared", async (request, response) => response.json(await load(settings.declared)));
app.get("/layered", async (request, response) => response.json(await load(settings.layered)));
app.get("/fallback", async (request, response) => response.json(await load(settings.fallback)));
app.listen(8080);
