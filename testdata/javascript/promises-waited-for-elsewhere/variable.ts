export async function f(u: string) {
  const p = fetch(u);
  const t = new Promise((_, no) => setTimeout(() => no(new Error("timeout")), 500));
  return Promise.race([p, t]);
}
