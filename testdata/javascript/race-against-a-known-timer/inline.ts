import axios from "axios";
export const f = () =>
  Promise.race([
    axios.get("http://x", { timeout: 60000 }),
    new Promise((_, no) => setTimeout(() => no(new Error("t")), 5000)),
  ]);
