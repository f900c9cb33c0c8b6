import { createParser } from "eventsource-parser";
import type { Arrival, ResponseHead } from "../core/http.js";
import type { Usage } from "../core/spend.js";
import { parseJson } from "../core/values.js";
import { brokenReply, type Callee, notStreamed, vendorError } from "./classify-error.js";
import type { ModelError } from "./model.js";
import { asCount, asRecord, errorIn } from "./vendor-values.js";
import type { ReplyReader, WireReply } from "./wire.js";

const MAX_ERROR_LENGTH = 16_384;

export interface ResponseReader {
  start(head: ResponseHead): (text: string) => Arrival;
  /** The error that the status line announced, which holds even when its body is cut short. */
  refusal(): ModelError | undefined;
  /** The whole reply, or a `ModelError` thrown for whatever came in its place. */
  finish(): WireReply;
  /** What the server had said that it used, for an attempt that then failed. */
  usageSoFar(): Usage | undefined;
}

export function responseReader(target: Callee, reader: ReplyReader): ResponseReader {
  let head: ResponseHead = { status: 0, headers: {} };
  /** The start of a body that is not, or not yet, an event stream. */
  let other = "";
  let hasEvents = false;
  let firstEvent: unknown;
  let arrival: Arrival = "noise";

  const parser = createParser({
    onEvent({ event, data }): void {
      hasEvents = true;
      if (arrival === "done" || data.trim() === "") return;
      if (event === "error") throw vendorError(target, head, data);
      const meant = reader.readPlain?.(data) ?? read(data);
      if (meant !== "noise") arrival = meant;
    },
  });

  function read(data: string): Arrival {
    const json = parseJson(data);
    const failure = errorIn(json);
    if (failure !== undefined) throw vendorError(target, head, failure);
    // Skipping it would lose a piece of the text, or of a call's arguments, unnoticed.
    if (json === undefined && data.startsWith("{")) throw brokenReply(target, "sent an event that is not JSON");
    firstEvent ??= json;
    return reader.read(json ?? data);
  }

  function keep(text: string): Arrival {
    other += text.slice(0, MAX_ERROR_LENGTH - other.length);
    return other.length < MAX_ERROR_LENGTH ? "noise" : "done";
  }

  function feed(text: string): Arrival {
    if (arrival !== "done") arrival = "noise";
    parser.feed(other === "" && !hasEvents ? text.replace(/^\uFEFF/, "") : text);
    if (!hasEvents) keep(text);
    return arrival;
  }

  const refusal = (): ModelError | undefined => (head.status >= 300 ? vendorError(target, head, other) : undefined);

  return {
    start(received) {
      head = received;
      return head.status < 300 ? feed : keep;
    },
    refusal,
    usageSoFar: () => reader.finish()?.usage ?? openingUsage(firstEvent),
    finish() {
      const refused = refusal();
      if (refused) throw refused;
      // Some servers leave out the blank line that ends their last event.
      if (arrival !== "done") parser.feed("\n\n");
      const reply = reader.finish();
      if (reply) return reply;
      if (hasEvents) throw brokenReply(target, "ended the stream before the reply was complete");
      const json = parseJson(other);
      const failure = errorIn(json);
      if (failure !== undefined) throw vendorError(target, head, failure);
      if (json !== undefined) throw notStreamed(target, other);
      throw brokenReply(target, `answered HTTP ${head.status} without an event stream`, other);
    },
  };
}

/** Messages counts the input in its first event. The other APIs give a final count only with their last. */
function openingUsage(event: unknown): Usage | undefined {
  const usage = asRecord(asRecord(asRecord(event).message).usage);
  const input_tokens = asCount(usage.input_tokens);
  if (input_tokens === undefined) return undefined;
  return {
    input_tokens,
    output_tokens: asCount(usage.output_tokens) ?? 0,
    cache_read_input_tokens: asCount(usage.cache_read_input_tokens) ?? 0,
    cache_creation_input_tokens: asCount(usage.cache_creation_input_tokens) ?? 0,
  };
}
