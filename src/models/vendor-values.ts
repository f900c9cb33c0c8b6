import { randomUUID } from "node:crypto";
import type { ToolUseBlock, VendorData } from "../core/messages.js";
import type { Usage } from "../core/spend.js";
import { isRecord, parseJson } from "../core/values.js";

export type Fields = Readonly<Record<string, unknown>>;

/** What Gemini takes in place of a signature, on a call that it did not make. */
export const UNSIGNED_CALL = "skip_thought_signature_validator";

const NOTHING: Fields = Object.freeze({});

// Servers leave fields out, or send null, in more ways than can be listed. These read such a field as empty.
export const asRecord = (value: unknown): Fields => (isRecord(value) ? value : NOTHING);
export const asList = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);
export const asText = (value: unknown): string => (typeof value === "string" ? value : "");
export const asCount = (value: unknown): number | undefined =>
  typeof value === "number" && value >= 0 && value <= Number.MAX_SAFE_INTEGER ? value : undefined;

/** The error that an event inside a 200 reports, as the body of an HTTP error would put it. */
export function errorIn(event: unknown): string | undefined {
  const fields = asRecord(Array.isArray(event) ? event[0] : event);
  if (fields.error || fields.type === "error" || fields.object === "error") return JSON.stringify(fields);
  const { error, status } = asRecord(fields.response);
  if (!error && status !== "failed" && fields.type !== "response.failed") return undefined;
  return JSON.stringify({ error: error || { message: "The response failed, and no reason was given" } });
}

/** From counts in which the prompt includes the tokens that were read from the cache or written to it. */
export function disjointUsage(
  counts: Partial<Record<"prompt" | "output" | "total" | "read" | "written", unknown>>,
): Usage | undefined {
  const prompt = asCount(counts.prompt);
  if (prompt === undefined) return undefined;
  const [read, written] = [asCount(counts.read) ?? 0, asCount(counts.written) ?? 0];
  return {
    input_tokens: Math.max(0, prompt - read - written),
    // Some servers bill reasoning but show it only in the total.
    output_tokens: Math.max(asCount(counts.output) ?? 0, (asCount(counts.total) ?? 0) - prompt),
    cache_read_input_tokens: read,
    cache_creation_input_tokens: written,
  };
}

/** A call's arguments as JSON text, whether they came as that or as an object. */
export function argumentsText(written: unknown): string {
  return typeof written === "string" ? written : written == null ? "" : JSON.stringify(written);
}

/** A call while its arguments arrive. */
export interface CallDraft {
  id: string;
  name: string;
  json: string;
  vendor?: VendorData;
}

/**
 * Arguments that are not a whole JSON object are kept as written and never repaired. None at all mean `{}`,
 * unless the call `mayBeCut`, when the output limit could have come before the first of them.
 */
export function finishCall({ id, name, json, vendor }: CallDraft, mayBeCut: boolean): ToolUseBlock {
  const input = json.trim() === "" && !mayBeCut ? {} : parseJson(json);
  return {
    type: "tool_use",
    id: id || `call_${randomUUID().replaceAll("-", "")}`,
    name,
    ...(isRecord(input) ? { input } : { input: {}, unparsed: json }),
    ...(vendor && { vendor }),
  };
}
