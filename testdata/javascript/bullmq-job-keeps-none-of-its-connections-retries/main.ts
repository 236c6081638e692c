import { Queue, Worker } from "bullmq";
import Redis from "ioredis";

const connection = new Redis({ host: "cache", retryStrategy: () => 2000 + Math.random() * 100 });
const queue = new Queue("inbound", {
  connection,
  defaultJobOptions: { attempts: 5, backoff: { type: "exponential", delay: 4000 } },
});

new Worker(
  "inbound",
  () => fetch("http://hooks/deliveries", { method: "POST", signal: AbortSignal.timeout(1000) }),
  { connection },
);

export const receive = (mail: unknown, options: object) => queue.add("mail", mail, options);
