import pRetry from "p-retry";
import { Mutex } from "async-mutex";
const m = new Mutex();
export const f = () =>
  pRetry(() => m.runExclusive(async () => fetch("http://x/orders", { method: "POST" })), { retries: 2 });
