export async function f() {
  const q = new Request("http://x/orders", { method: "POST" });
  for (let i = 0; i < 3; i++) {
    try {
      return await fetch(q.clone(), { signal: AbortSignal.timeout(5) });
    } catch {
      await new Promise((r) => setTimeout(r, 100));
    }
  }
}
