const f = require("fastify")();
const { Pool } = require("pg");
f.decorate("db", new Pool());
f.route({
  method: "GET",
  url: "/health",
  handler: async () => {
    await f.db.query("select 1");
  },
});
f.listen({ port: 8000 });
