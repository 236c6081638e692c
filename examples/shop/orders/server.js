import axios from "axios";
import axiosRetry from "axios-retry";
import express from "express";
import pg from "pg";

const db = new pg.Pool({ connectionString: process.env.DATABASE_URL });
const payments = axios.create({ baseURL: process.env.PAYMENTS_URL, timeout: 5000 });
axiosRetry(payments, { retries: 2 });

const app = express();

app.post("/orders", express.json(), async (request, response) => {
  await fetch(`${process.env.STOCK_URL}/reservations`, { method: "PUT", timeout: 2000 });
  const charge = await payments.post("/charges", request.body);
  response.status(201).json(charge.data);
});

app.get("/health", async (_request, response) => {
  await db.query("select 1");
  response.send("ok");
});

app.listen(3000);
