async function withTimeout<T>(p: Promise<T>, ms: number) {
  let t;
  try {
    return await Promise.race([
      p,
      new Promise((_, no) => {
        t = setTimeout(() => no(new Error("timeout")), ms);
      }),
    ]);
  } finally {
    clearTimeout(t);
  }
}
export const f = (u: string) => withTimeout(fetch(u), 500);
