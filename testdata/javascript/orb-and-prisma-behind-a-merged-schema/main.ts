import { PrismaClient } from "@prisma/client";
import express from "express";
import Orb from "orb-billing";
import { z } from "zod";

const env = z
  .object({ PORT: z.string() })
  .merge(z.object({ STORE: z.string() }))
  .parse(process.env);
const prisma = new PrismaClient({ datasourceUrl: env.STORE }).$extends({});
const orb = new Orb();

express()
  .post("/customers", async (request, response) => {
    await prisma.$queryRaw`select 1`;
    response.json(await orb.customers.create(request.body));
  })
  .listen(80);
