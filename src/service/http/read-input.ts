import type * as z from "zod";
import { Deadline } from "../../core/deadline.js";
import { messageOf } from "../../core/errors.js";
import { MAX_REQUEST_BYTES } from "../../core/server-call.js";
import { decodeText } from "../../core/text.js";
import { isDeeperThan } from "../../core/values.js";
import { Refusal } from "../errors.js";

/** Many clients read no answer until they have sent all, and closing on them would show as a broken connection. */
const DISCARD_MS = 2000;
/** Code that walks a value recurses. */
const MAX_DEPTH = 64;

/** Counts as it reads, since a chunked body states no length. */
export async function readBody({ body, headers }: Request): Promise<Buffer> {
  const reader = body?.getReader();
  const chunks: Uint8Array[] = [];
  let isTooLarge = Number(headers.get("content-length")) > MAX_REQUEST_BYTES;
  for (let size = 0; reader && !isTooLarge; isTooLarge = size > MAX_REQUEST_BYTES) {
    const { done, value } = await reader.read().catch(() => {
      throw new Refusal("BAD_REQUEST", "The body broke off. Send it again.", "body");
    });
    if (done) break;
    size += value.length;
    chunks.push(value);
  }
  if (!isTooLarge) return Buffer.concat(chunks);
  if (reader) await discard(reader);
  throw new Refusal("TOO_LARGE", "The body is over 1 MB. Send less, or name a file in it.");
}

async function discard(reader: ReadableStreamDefaultReader<Uint8Array>): Promise<void> {
  const deadline = new Deadline(undefined, DISCARD_MS);
  const readAll = async (): Promise<void> => {
    while (!deadline.hasExpired && !(await reader.read()).done);
  };
  await deadline.race(readAll()).catch(() => {});
  deadline.dispose();
}

/** The body of a GET is never handed over, and so cannot be counted. */
export function refuseBody(headers: Headers): void {
  if (headers.has("transfer-encoding") || Number(headers.get("content-length")) > MAX_REQUEST_BYTES)
    throw new Refusal("TOO_LARGE", "A GET takes no body. Send it without one.");
}

export function jsonIn(bytes: Uint8Array): unknown {
  const text = decodeText(bytes);
  let value: unknown;
  try {
    value = text.trim() === "" ? {} : JSON.parse(text);
  } catch (error) {
    throw new Refusal("BAD_REQUEST", `The body is not JSON: ${messageOf(error)}.`, "body");
  }
  if (!isDeeperThan(MAX_DEPTH, value)) return value;
  throw new Refusal("BAD_REQUEST", `The body is nested more than ${MAX_DEPTH} deep. Flatten it.`, "body");
}

export function parsed<T>(schema: z.ZodType<T>, value: unknown, whole: "body" | "query"): T {
  const { data, error } = schema.safeParse(value, {
    error: ({ input }) => (input === undefined ? "it is required" : undefined),
  });
  const issue = error?.issues[0];
  if (!issue) return data as T;
  const isUnknown = issue.code === "unrecognized_keys";
  const field = [...issue.path, ...(isUnknown ? issue.keys.slice(0, 1) : [])].join(".") || whole;
  throw new Refusal("BAD_REQUEST", `${field}: ${isUnknown ? "there is no such field" : issue.message}.`, field);
}
