const to = <T>(p: Promise<T>) => p.then((d) => [null, d] as const).catch((e) => [e, null] as const);
export async function f(u: string) {
  for (let i = 0; i < 3; i++) {
    const [err, r] = await to(fetch(u, { signal: AbortSignal.timeout(5) }));
    if (!err) return r;
    await new Promise((r) => setTimeout(r, 200));
  }
}
