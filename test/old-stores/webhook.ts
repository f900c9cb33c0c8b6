import { createHmac } from "node:crypto";
import { type Product, until } from "./place.js";

export const WEBHOOK = { GATEWORK_WEBHOOK_SECRET: "dummy-webhook-secret-0123" };

/** Starts a server, sends it the one delivery that every store has had, and stops it once `isDone`. */
export async function deliver({ start }: Product, isDone = async () => {}) {
  const server = start("serve", "--port", "0", "--no-sandbox");
  const url = await until(() => {
    const found = /http:\/\/127\.0\.0\.1:\d+/.exec(server.printed());
    if (!found) throw new Error("The server is not up.");
    return found[0];
  });
  const body = '{"action":"opened"}';
  const signature = createHmac("sha256", WEBHOOK.GATEWORK_WEBHOOK_SECRET).update(body).digest("hex");
  const headers = {
    "content-type": "application/json",
    "x-github-event": "issues",
    "x-hub-signature-256": `sha256=${signature}`,
  };
  const receipt = await (await fetch(`${url}/hooks/triggered`, { method: "POST", headers, body })).json();
  await until(isDone);
  server.child.kill("SIGTERM");
  await server.done;
  return receipt;
}
