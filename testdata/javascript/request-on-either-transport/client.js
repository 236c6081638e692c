import http from "node:http";
import https from "node:https";

export function exchange(address) {
  const transport = address.protocol === "https:" ? https : http;
  return new Promise((resolve, reject) => {
    const request = transport.request(address, { method: "POST" }, resolve);
    request.setTimeout(10_000, () => request.destroy(new Error("timed out")));
    request.on("error", reject);
    request.end();
  });
}

const age = (address) => new Promise((resolve, reject) => exchange(address).then(resolve, (error) => reject(error)));

export const checkLater = (address) => setTimeout(() => age(address), 3000);
