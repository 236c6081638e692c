import axios from "axios";
async function withTimeout<T>(p: Promise<T>, ms: number) {
  let t;
  const timer = new Promise((_, no) => {
    t = setTimeout(() => no(new Error("timeout")), ms);
  });
  try {
    return await Promise.race([p, timer]);
  } finally {
    clearTimeout(t);
  }
}
export const f = () => withTimeout(axios.get("http://x/a", { timeout: 60000 }), 500);
