import { Readable } from "node:stream";
import { describe } from "../../core/http-call.js";
import { decodeText } from "../../core/text.js";
import { parseJson } from "../../core/values.js";
import { htmlToMarkdown } from "../common/note-html.js";
import type { Fetched, Http } from "../frame/connector.js";
import { ConnectorError } from "../frame/fault.js";

const MAX_TEXT_BYTES = 1 << 20;

type Download = Omit<Fetched, "fields"> & { readonly json?: unknown };

/** A small body is read, for the next agent. A large one stays a stream, for the file. */
export async function download(
  { status, headers, body }: Awaited<ReturnType<Http["open"]>>,
  host: string,
  maxBytes: number,
): Promise<Download> {
  const type = headers["content-type"] ?? "";
  const name = `response${/json/i.test(type) ? ".json" : /html/i.test(type) ? ".html" : ""}`;
  const answered = `${host} answered HTTP ${status} with`;
  const chunks = capped(body, host, maxBytes);
  const head: Buffer[] = [];
  for (let size = 0; size <= MAX_TEXT_BYTES; ) {
    const { done, value } = await chunks.next();
    if (done) {
      const bytes = Buffer.concat(head);
      const text = decode(bytes, type);
      if (text === "" || text.includes("\0"))
        return { name, body: bytes, text: `${answered} ${text ? "a binary" : "an empty"} body.` };
      return { name, body: bytes, json: parseJson(text), text: /html/i.test(type) ? await htmlToMarkdown(text) : text };
    }
    head.push(value);
    size += value.length;
  }
  const whole = Readable.from(joined(head, chunks), { objectMode: false }).once("close", () => body.destroy());
  return { name, body: whole, text: `${answered} over 1 MB, which is in the file alone.` };
}

async function* joined(head: readonly Buffer[], rest: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  yield* head;
  yield* rest;
}

async function* capped(body: Readable, host: string, maxBytes: number): AsyncGenerator<Buffer, void> {
  let size = 0;
  try {
    for await (const chunk of body as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > maxBytes) break;
      yield chunk;
    }
  } catch (error) {
    throw new ConnectorError(`The connection to ${host} broke (${describe(error)}). Try the step again.`);
  }
  if (size > maxBytes) throw new ConnectorError(`${host} sent over ${maxBytes} bytes. Raise "max_bytes" to take more.`);
}

function decode(bytes: Buffer, type: string): string {
  const charset = /charset="?([\w-]+)/i.exec(type)?.[1] ?? "utf-8";
  try {
    return /^utf-?8$/i.test(charset) ? decodeText(bytes) : new TextDecoder(charset).decode(bytes);
  } catch {
    return decodeText(bytes);
  }
}
