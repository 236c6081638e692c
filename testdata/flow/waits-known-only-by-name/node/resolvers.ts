function sleep(ms: number) {
  const { promise, resolve } = Promise.withResolvers<void>();
  setTimeout(resolve, ms);
  return promise;
}
export async function f(u: string) {
  for (let i = 0; i < 3; i++) {
    try {
      return await fetch(u, { signal: AbortSignal.timeout(5) });
    } catch {
      await sleep(200);
    }
  }
}
