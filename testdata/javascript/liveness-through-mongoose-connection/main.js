const express = require("express");
const app = express();
const m = require("mongoose");
m.connect("mongodb://m/x");
app.get("/health", async (q, r) => {
  await m.connection.db.admin().ping();
  r.send("ok");
});
app.listen(8000);
