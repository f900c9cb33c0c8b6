import { createHmac } from "node:crypto";
import { hashOf } from "../../core/hash.js";
import { isRecord } from "../../core/values.js";
import type { Delivered } from "../../workflow/payload-expressions.js";
import type { Webhook } from "../../workflow/trigger-schema.js";
import { Refusal } from "../errors.js";
import { jsonIn } from "../http/read-input.js";
import { isSameSecret } from "../same-secret.js";

export interface Posted {
  readonly headers: Headers;
  readonly body: Buffer;
}

export interface Delivery extends Delivered {
  /** The same for a redelivery. It comes only from what is signed: a copy can be given any id header. */
  readonly key: string;
  readonly isPing?: boolean;
}

/** One sender's way of signing. */
interface Scheme {
  isSigned(posted: Posted, secret: string): boolean;
  /** For what is signed. Throws a `Refusal` if it is malformed or stale. */
  read(posted: Posted, now: number): Delivery;
}

const MAX_SKEW_MS = 5 * 60_000;

const hexIn =
  (header: string, prefix: string): Scheme["isSigned"] =>
  ({ headers, body }, secret) =>
    isSameSecret(headers.get(header) ?? "", prefix + createHmac("sha256", secret).update(body).digest("hex"));

function textAt(payload: unknown, field: string): string {
  return isRecord(payload) && typeof payload[field] === "string" ? payload[field] : "";
}

function requireFresh(sentAt: unknown, now: number): void {
  if (typeof sentAt !== "number" || !(Math.abs(now - sentAt) <= MAX_SKEW_MS))
    throw new Refusal("UNAUTHORIZED", "The delivery's timestamp is not within 5 minutes of the server's clock.");
}

export const SCHEMES: Readonly<Record<Webhook["provider"], Scheme>> = {
  github: {
    isSigned: hexIn("x-hub-signature-256", "sha256="),
    read({ headers, body }) {
      const text = body.toString();
      const form = text.startsWith("payload=") ? new URLSearchParams(text).get("payload") : null;
      const json = form === null ? body : Buffer.from(form);
      const event = headers.get("x-github-event") ?? "";
      return { event, payload: jsonIn(json), key: hashOf(json), isPing: event === "ping" };
    },
  },
  linear: {
    isSigned: hexIn("linear-signature", ""),
    read({ body }, now) {
      const payload = jsonIn(body);
      // The time of sending is no part of what happened, and a retry has a new one.
      const { webhookTimestamp, ...happened } = isRecord(payload) ? payload : ({} as Record<string, unknown>);
      requireFresh(webhookTimestamp, now);
      return { event: textAt(payload, "type"), payload, key: hashOf(JSON.stringify(happened)) };
    },
  },
  jira: {
    isSigned: hexIn("x-hub-signature", "sha256="),
    read({ body }) {
      const payload = jsonIn(body);
      return { event: textAt(payload, "webhookEvent"), payload, key: hashOf(body) };
    },
  },
  bitbucket: {
    isSigned: hexIn("x-hub-signature", "sha256="),
    read({ headers, body }) {
      const event = headers.get("x-event-key") ?? "";
      return { event, payload: jsonIn(body), key: hashOf(body), isPing: event === "diagnostics:ping" };
    },
  },
  standard: {
    isSigned({ headers, body }, secret) {
      const [id, timestamp] = [headers.get("webhook-id"), headers.get("webhook-timestamp")];
      const hmac = createHmac("sha256", Buffer.from(secret.replace(/^whsec_/, ""), "base64"));
      const expected = `v1,${hmac.update(`${id}.${timestamp}.`).update(body).digest("base64")}`;
      // There are several while the sender changes its secret.
      const signatures = headers.get("webhook-signature")?.split(" ") ?? [];
      return Boolean(id) && signatures.some((signature) => isSameSecret(signature, expected));
    },
    read({ headers, body }, now) {
      requireFresh(Number(headers.get("webhook-timestamp")) * 1000, now);
      const payload = jsonIn(body);
      return { event: textAt(payload, "type"), payload, key: headers.get("webhook-id") ?? "" };
    },
  },
};
