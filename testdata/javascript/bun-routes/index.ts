import { Pool } from 'pg';

const pool = new Pool({ host: 'db' });

Bun.serve({
  port: 3000,
  routes: {
    '/health': new Response('ok'),
    '/ready': { GET: async () => Response.json(await pool.query('select 1')) },
  },
  async fetch(request) {
    return Response.json(await pool.query('select * from pages'));
  },
});
