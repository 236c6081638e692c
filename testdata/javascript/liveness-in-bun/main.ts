import { Pool } from "pg";
const p = new Pool();
Bun.serve({
  port: 8000,
  async fetch(q) {
    if (new URL(q.url).pathname === "/health") {
      await p.query("select 1");
    }
    return new Response("ok");
  },
});
