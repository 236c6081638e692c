export const send = (body: unknown) => fetch("http://mailer/send", { method: "PUT", body: JSON.stringify(body) });
