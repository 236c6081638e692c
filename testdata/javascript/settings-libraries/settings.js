import { createEnv } from "@t3-oss/env-core";
import config from "config";
import convict from "convict";
import { cleanEnv, num, url } from "envalid";
import Joi from "joi";
import { z } from "zod";

const typed = createEnv({
  server: { TYPED_URL: z.url(), TYPED_TRIES: z.coerce.number().default(3) },
  runtimeEnv: process.env,
  emptyStringAsUndefined: true,
  skipValidation: process.env.SKIP_ENV_VALIDATION === "1",
});

const checked = cleanEnv(process.env, { CHECKED_URL: url(), CHECKED_TRIES: num({ default: 4, devDefault: 1 }) });

const { value: validated } = Joi.object({
  VALIDATED_URL: Joi.string().uri().required(),
  VALIDATED_TRIES: Joi.number().integer().default(5),
})
  .unknown()
  .validate(process.env);

const declared = convict({
  stock: {
    url: { format: String, default: "http://localhost:8080", env: "DECLARED_URL" },
    tries: { format: "nat", default: 2, env: "DECLARED_TRIES" },
  },
});
declared.load({ stock: { url: "http://declared:8080", tries: 9 } }).validate();

const optional = z
  .object({ PRIMARY_URL: z.string(), REPLICA_URL: z.string().optional(), TRIES: z.coerce.number().optional() })
  .parse(process.env);

export const settings = {
  typed: { url: typed.TYPED_URL, tries: typed.TYPED_TRIES },
  checked: { url: checked.CHECKED_URL, tries: checked.CHECKED_TRIES },
  validated: { url: validated.VALIDATED_URL, tries: validated.VALIDATED_TRIES },
  declared: { url: declared.get("stock.url"), tries: declared.getProperties().stock.tries },
  layered: { url: config.layered.url, tries: config.get("layered.tries") },
  fallback: { url: optional.REPLICA_URL ?? optional.PRIMARY_URL, tries: optional.TRIES ?? 8 },
};
