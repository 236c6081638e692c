const express = require("express");
const app = express();
const sql = require("postgres")(process.env.DATABASE_URL);
app.get("/health", async (q, r) => {
  await sql`select 1`;
  r.send("ok");
});
app.listen(8000);
