import { send } from "@shop/mail";
import express from "express";
import { isImage } from "./images";

const app = express();
app.post("/share", async (request, response) => {
  await send(isImage(request.body.name));
  response.end();
});
