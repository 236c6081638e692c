const axios = require("axios");
const c = axios.create({ baseURL: "http://x", timeout: 1000 });
c.interceptors.response.use(undefined, async (err) => {
  const cfg = err.config;
  cfg.__n = (cfg.__n || 0) + 1;
  if (cfg.__n > 3) throw err;
  await new Promise((r) => setTimeout(r, 500));
  return c(cfg);
});
exports.f = () => c.post("/orders", {});
