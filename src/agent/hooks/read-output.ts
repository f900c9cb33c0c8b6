import { GateworkError } from "../../core/errors.js";
import { suggest } from "../../core/suggest.js";
import { clip } from "../../core/text.js";
import { isRecord, parseJson } from "../../core/values.js";
import type { HookNotification, HookOutput } from "./contract.js";

const MAX_MESSAGE_BYTES = 10_000;
const LEVELS = ["info", "warning", "error"] as const;

export function hookError(message: string): GateworkError {
  return new GateworkError("HOOK_ERROR", message);
}

/** Throws on anything unexpected, because a guard that returns `false` or `{ deny: true }` means to block. */
export function readOutput(value: unknown): HookOutput {
  if (value === undefined || value === null) return {};
  if (typeof value === "string") return readOutput({ message: value });
  if (value instanceof Error) throw value;
  if (!isRecord(value) || Symbol.toStringTag in value)
    throw hookError("it must return nothing, a string or { block, message, notification }.");
  if (value.permissionUpdate !== undefined)
    throw hookError("it returned permissionUpdate, but a hook cannot change permissions. Use block, or canUseTool.");
  requireKeys(value, ["block", "message", "notification"]);
  const { block, message, notification } = value;
  if (typeof (block ?? false) !== "boolean") throw hookError('"block" must be true or false.');
  if (typeof (message ?? "") !== "string") throw hookError('"message" must be a string.');
  return {
    ...(typeof block === "boolean" && { block }),
    ...(typeof message === "string" && message.trim() !== "" && { message: clip(message, MAX_MESSAGE_BYTES) }),
    ...(notification !== undefined && notification !== null && { notification: readNotification(notification) }),
  };
}

/** What a command printed: a JSON object, or else a message. */
export function readPrinted(stdout: string): HookOutput {
  const text = stdout.trim();
  const value = parseJson(text);
  if (isRecord(value) || typeof value === "string" || value === null) return readOutput(value);
  // A verdict with a slip in it, or with log lines around it, must not pass for a remark.
  if (/^\{|([{,]\s*|["'])block["']?\s*:/.test(text))
    throw hookError("its output is not valid JSON. Print one JSON object, and send anything else to stderr.");
  return readOutput(text);
}

function readNotification(value: unknown): HookNotification {
  if (!isRecord(value) || typeof value.title !== "string" || typeof value.body !== "string")
    throw hookError('"notification" must be { title, body, level }, with strings for title and body.');
  requireKeys(value, ["title", "body", "level"]);
  const level = LEVELS.find((known) => known === (value.level ?? "info"));
  if (!level) throw hookError(`"level" must be one of ${LEVELS.join(", ")}.`);
  return { title: clip(value.title, MAX_MESSAGE_BYTES), body: clip(value.body, MAX_MESSAGE_BYTES), level };
}

function requireKeys(value: Record<string, unknown>, known: readonly string[]): void {
  const unknown = Object.keys(value).find((key) => value[key] !== undefined && !known.includes(key));
  if (unknown !== undefined) throw hookError(`it returned the unknown key "${unknown}". ${suggest(unknown, known)}`);
}
