import { Inject } from "@nestjs/common";
import { registerAs } from "@nestjs/config";

export default () => ({ stock: { url: process.env.STOCK_URL, tries: 5 } });

export const prices = registerAs("prices", () => ({ url: "http://prices:8080", tries: Number(process.env.PRICE_TRIES) }));

export const mail = registerAs("mail", () => ({ url: "http://mail:8080", tries: 7 }));
export const MailSettings = () => Inject(mail.KEY);
