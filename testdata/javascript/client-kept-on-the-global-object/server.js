const express = require("express");
const { Pool } = require("pg");

function singleton(name, make) {
  globalThis.singletons ??= {};
  globalThis.singletons[name] ??= make();
  return globalThis.singletons[name];
}

const pool = singleton("pool", () => new Pool({ connectionString: "postgres://db/shop" }));

express()
  .get("/alive", async (_, response) => response.send(await pool.query("select 1")))
  .listen(8080);
