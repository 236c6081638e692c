import axios from "axios";
import express from "express";

const { BILLING_API_KEY, MAIL_TOKEN, AUDIT_ENABLED } = process.env;
const billing = BILLING_API_KEY ? axios.create({ baseURL: "https://api.billing.io" }) : undefined;
const audit = AUDIT_ENABLED ? axios.create({ baseURL: "https://api.audit.io" }) : undefined;

function mail() {
  if (!MAIL_TOKEN) throw new Error("mail is not set up");
  return axios.create({ baseURL: "https://api.mail.io" });
}

function carrier(name) {
  let client;
  switch (name) {
    case "post":
      client = axios.create({ baseURL: "https://api.post.io" });
      break;
    default:
      break;
  }
  return client;
}

const app = express();
app.get("/invoices", async (request, response) => response.json(await billing?.get("/invoices")));
app.get("/mail", async (request, response) => response.json(await mail().get("/inbox")));
app.get("/audit", async (request, response) => response.json(await audit?.get("/events")));
app.get("/rates", async (request, response) => response.json(await carrier(request.query.name).get("/rates")));
app.get("/news", async (request, response) => response.json(AUDIT_ENABLED && (await axios.get("https://api.news.io/"))));
app.listen(8080);
