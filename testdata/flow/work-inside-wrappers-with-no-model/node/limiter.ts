import pRetry from "p-retry";
import pLimit from "p-limit";
const l = pLimit(2);
export const f = () => pRetry(() => l(() => fetch("http://x/orders", { method: "POST" })), { retries: 2 });
