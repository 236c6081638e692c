async function tryCatch<T>(p: Promise<T>) {
  try {
    return { data: await p, error: null };
  } catch (error) {
    return { data: null, error };
  }
}
export async function f(u: string) {
  for (let i = 0; i < 3; i++) {
    const { data, error } = await tryCatch(fetch(u, { signal: AbortSignal.timeout(5) }));
    if (!error) return data;
    await new Promise((r) => setTimeout(r, 200 * i));
  }
}
