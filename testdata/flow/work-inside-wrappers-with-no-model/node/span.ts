import pRetry from "p-retry";
import * as Sentry from "@sentry/node";
export const f = () =>
  pRetry(() => Sentry.startSpan({ name: "a" }, () => fetch("http://x/orders", { method: "POST" })), {
    retries: 2,
  });
