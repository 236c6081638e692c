import { Queue, Worker } from "bullmq";
import got from "got";

const connection = { host: "redis" };
const defaultJobOptions = { attempts: 4, backoff: { type: "exponential", delay: 1000 } };
export const queue = new Queue("sync", { connection, defaultJobOptions });

new Worker("sync", () => got("https://crm.example.com/contacts", { timeout: { request: 2000 } }), { connection });
