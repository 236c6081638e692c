async function fetchWithin(url, given) {
  const init = { ...given };
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), init.timeout ?? 30000);
  init.signal = controller.signal;
  try {
    return await fetch(url, init);
  } finally {
    clearTimeout(timer);
  }
}

export const orders = () => fetchWithin("http://orders:9000/", { timeout: 5000 });

export function stock(options) {
  const init = {};
  init.timeout = options.timeout;
  return fetchWithin("http://stock:9000/", init);
}

export const prices = () => fetch("http://prices:9000/", { timeout: 5000 });

function fetchUntil(url, options) {
  const { timeout = 8000 } = options;
  return fetch(url, { ...options, signal: AbortSignal.timeout(timeout) });
}

export const users = () => fetchUntil("http://users:9000/", { timeout: 2000 });

export const reviews = (options) => fetch("http://reviews:9000/", { timeout: options.timeout });
