import type { AxiosInstance } from "axios";
import express from "express";
import { resolve } from "wiring";

async function client(): Promise<AxiosInstance> {
  return resolve("stock");
}

const app = express();
app.get("/level", async (_request, response) => {
  response.json((await (await client()).get("http://stock/level")).data);
});
app.listen(8080);
