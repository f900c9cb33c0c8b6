import { isUtf8 } from "node:buffer";
import { count, decodeText } from "../../core/text.js";
import { isRecord } from "../../core/values.js";
import type { Fields } from "../frame/connector.js";

// All that differs between the two versions of A2A is in this file.

export type Version = "1.0" | "0.3";

export const METHODS = {
  "1.0": { send: "SendMessage", get: "GetTask", cancel: "CancelTask" },
  "0.3": { send: "message/send", get: "tasks/get", cancel: "tasks/cancel" },
} as const;

export interface Question {
  readonly messageId: string;
  readonly contextId: string | undefined;
  readonly texts: readonly string[];
}

/** A task as it stands, or a plain message, which has no `taskId` and is complete. */
export interface Reply {
  readonly taskId: string | undefined;
  readonly contextId: string | undefined;
  /** As 0.3 spells it, such as `input-required`. */
  readonly state: string;
  /** The agent's messages in order, the status message last. */
  readonly said: readonly string[];
  readonly artifacts: readonly string[];
}

export const records = (value: unknown): Fields[] => (Array.isArray(value) ? value.filter(isRecord) : []);
export const dig = (value: unknown, ...keys: string[]): unknown =>
  keys.reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), value);
const stringOf = (value: unknown): string | undefined => (typeof value === "string" && value ? value : undefined);

/** Asks not to block, since only a task whose id is known can be cancelled. */
export function sendParams(version: Version, { texts, ...ids }: Question): Fields {
  if (version === "1.0")
    return {
      message: { ...ids, role: "ROLE_USER", parts: texts.map((text) => ({ text })) },
      configuration: { returnImmediately: true },
    };
  return {
    message: { ...ids, kind: "message", role: "user", parts: texts.map((text) => ({ kind: "text", text })) },
    configuration: { blocking: false },
  };
}

/** `undefined` if it is neither a task nor a message. 1.0 and Svantic wrap the result of a send; 0.3 does not. */
export function replyOf(result: unknown): Reply | undefined {
  const inner = dig(result, "task") ?? dig(result, "message") ?? result;
  if (!isRecord(inner)) return undefined;
  const contextId = stringOf(inner.contextId);
  if (Array.isArray(inner.parts))
    return { taskId: undefined, contextId, state: "completed", said: [textOf(inner)], artifacts: [] };
  const taskId = stringOf(inner.id);
  const state = stringOf(dig(inner, "status", "state"));
  if (!taskId || !state) return undefined;
  const messages = records([...records(inner.history), dig(inner, "status", "message")]);
  // The status message is often in the history too.
  const unique = new Map(messages.map((message) => [message.messageId ?? message, message]));
  return {
    taskId,
    contextId,
    state: state.toLowerCase().replace("task_state_", "").replaceAll("_", "-"),
    said: [...unique.values()].filter(({ role }) => !/user$/i.test(stringOf(role) ?? "")).map(textOf),
    artifacts: records(inner.artifacts).map(textOf),
  };
}

/** Streamed text arrives in parts that end mid-word, so nothing goes between them. */
function textOf({ parts }: Fields): string {
  return records(parts)
    .map((part) => (typeof part.text === "string" ? part.text : `\n${shown(part)}\n`))
    .join("")
    .trim();
}

/** An address is shown and never fetched. */
function shown(part: Fields): string {
  if (part.data !== undefined) return `\`\`\`json\n${JSON.stringify(part.data, null, 2)}\n\`\`\``;
  const name = stringOf(part.filename ?? dig(part, "file", "name")) ?? "unnamed";
  const url = stringOf(part.url ?? dig(part, "file", "uri"));
  if (url) return `[File ${name}: ${url}]`;
  const bytes = Buffer.from(stringOf(part.raw ?? dig(part, "file", "bytes")) ?? "", "base64");
  return isUtf8(bytes) && !bytes.includes(0)
    ? `[File ${name}]\n${decodeText(bytes)}`
    : `[File ${name}: ${count(bytes.length, "byte")}, not text, left out]`;
}
