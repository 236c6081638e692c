const express = require("express");
const app = express();
const { Pool } = require("pg");
app.locals.db = new Pool();
app.get("/health", async (q, r) => {
  await q.app.locals.db.query("select 1");
  r.send("ok");
});
app.listen(8000);
