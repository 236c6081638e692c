const express = require("express");
const app = express();
const { Pool } = require("pg");
const p = new Pool();
const checks = { db: () => p.query("select 1") };
app.get("/health", async (q, r) => {
  const out = await Promise.all(Object.entries(checks).map(async ([n, c]) => [n, await c()]));
  r.json(out);
});
app.listen(8000);
