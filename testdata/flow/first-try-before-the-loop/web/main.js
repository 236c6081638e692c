async function load() {
  const signal = AbortSignal.timeout(1000);
  return fetch("http://stock:9000/", { signal });
}

async function stock() {
  let response = await load();
  for (let attempt = 1; attempt < 3 && !response.ok; attempt++) {
    await new Promise((resolve) => setTimeout(resolve, 100));
    response = await load();
  }
  return response;
}

await stock();
