function withTimeout<T>(p: Promise<T>, ms: number) {
  return new Promise<T>((ok, no) => {
    const t = setTimeout(() => no(new Error("timeout")), ms);
    p.then(ok, no).finally(() => clearTimeout(t));
  });
}
export const f = (u: string) => withTimeout(fetch(u), 500);
