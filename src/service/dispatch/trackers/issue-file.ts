import { isUtf8 } from "node:buffer";
import { normalizeIssueInput, readIssueFields } from "../../../client/issues/normalize-issue.js";
import { decodeSaved } from "../../../core/decode-saved.js";
import { hashOf } from "../../../core/hash.js";
import { encodingByMark } from "../../../core/text.js";
import { priorityOf } from "./priority.js";
import { foldedSet } from "./states.js";
import type { Ticket } from "./tracker.js";

// Each can match a text in one way only, and starts nowhere twice, or a file could hold the dispatcher up for hours.
const COMMENT = /(?<!\n)\n*^<!-- gatework:\w+ -->\n(?:(?!^<!-- gatework:)[\s\S])*?^<!-- \/gatework -->$/gm;
const FRONT_MATTER = /^(\s*---[ \t]*(?:\r\n|\r(?!\n)|\n))([\s\S]*?)(?<=[\r\n])(?=---[ \t]*(?:[\r\n]|$))/;
/** A spelling that was passed over would start a ticket too early. */
const BLOCKER_KEYS = ["blocked_by", "blocked-by", "blockedby", "depends_on", "depends-on", "dependson"];
const EOL = String.raw`(?:\r\n|\r(?!\n)|\n)`;
/** With the lines that continue its value, which blank lines and comments do not end. */
const stateLines = (key: string): RegExp =>
  new RegExp(String.raw`^(${key})[ \t]*:.*(?:(?:${EOL}[ \t]*(?:#.*)?)*${EOL}(?:[ \t]+[^\s#]|- ).*)*`, "gim");

function timeOf(text: string): string | undefined {
  if (!text) return undefined;
  if (!/^\d{4}-\d\d-\d\d/.test(text) || Number.isNaN(Date.parse(text)))
    throw new Error(`"${text}" is not a date. Write it as 2026-01-31`);
  return new Date(text).toISOString();
}

/** Its blockers have no state yet. Throws, with the cause, if the text is no issue. */
export function ticketIn(text: string, file: { name: string; url: string; modified: Date }): Ticket {
  const own = text.replace(COMMENT, "");
  const { field, list, rest } = readIssueFields(own);
  // Read as prose, it would lose a `state: Done`, and be worked on again.
  if (rest.startsWith("---") && rest === own.trim())
    throw new Error('its front matter must be lines of "key: value" between two lines of "---"');
  const { title, body, labels, priority = "" } = normalizeIssueInput(own, { type: "file", path: "it" });
  const id = field("id") || file.name;
  return {
    id,
    identifier: id,
    title,
    description: body || null,
    priority: priorityOf(priority),
    state: field("state") || field("status") || "Todo",
    branch_name: field("branch_name") || null,
    url: field("url") || file.url,
    labels: foldedSet(labels),
    blocked_by: [...new Set(BLOCKER_KEYS.flatMap(list))].map((blocker) => ({
      id: blocker,
      identifier: blocker,
      state: null,
    })),
    // A file's own times would not do: each edit and each clone changes them.
    created_at: timeOf(field("created_at")) ?? null,
    updated_at: file.modified.toISOString(),
    assignee_id: field("assignee") || null,
  };
}

const lineEndOf = (text: string): string => /\r\n?|\n/.exec(text)?.[0] ?? "\n";

export function withState(text: string, state: string): string {
  if (!/^[^\p{Cc}"\\\u2028\u2029]+$/u.test(state))
    throw new Error(`${JSON.stringify(state)} cannot be a state. Give one line, with no quotes or backslashes`);
  const value = /^\p{L}[\p{L}\p{N} _-]*$/u.test(state) ? state : `"${state}"`;
  const end = lineEndOf(text);
  const [whole, opening = "", block = ""] = FRONT_MATTER.exec(text) ?? [];
  if (whole === undefined) return `---${end}state: ${value}${end}---${end}${text}`;
  const lines = ["state", "status"].map(stateLines).find((each) => block.search(each) >= 0);
  const changed = lines
    ? block.replace(lines, (_, key: string) => `${key}: ${value}`)
    : `${block}state: ${value}${end}`;
  return opening + changed + text.slice(whole.length);
}

export function withComment(text: string, comment: string, key: string): string {
  const marker = `<!-- gatework:${hashOf(key).slice(0, 32)} -->`;
  if (text.includes(marker)) return text;
  const inert = comment.trim().replace(/<(?=!-- \/?gatework)/g, "&lt;");
  const block = `\n${marker}\n## Comment, ${new Date().toISOString()}\n\n${inert}\n<!-- /gatework -->\n`;
  return text + `${/[\r\n]$/.test(text) ? "" : "\n"}${block}`.replace(/\r\n?|\n/g, lineEndOf(text));
}

/** Keeps the byte order mark, the encoding and the line endings. An encoding that had to be guessed becomes UTF-8. */
export function edited(bytes: Buffer, change: (text: string) => string): Buffer {
  const marked = encodingByMark(bytes);
  if (!marked && (!isUtf8(bytes) || bytes.subarray(0, 2).includes(0))) {
    const { text } = decodeSaved(bytes);
    return Buffer.from(change(bytes.includes(13) ? text.replaceAll("\n", "\r\n") : text));
  }
  const text = (marked ? "\uFEFF" : "") + change(new TextDecoder(marked ?? "utf-8").decode(bytes));
  if (marked === "utf-16be") return Buffer.from(text, "utf16le").swap16();
  return Buffer.from(text, marked === "utf-16le" ? "utf16le" : "utf8");
}
