import fc from "fast-check";
import { expect, test } from "vitest";
import { mutationsOf } from "../../../../test/support/mutations.js";
import { isRecord } from "../../../core/values.js";
import { claudeCode } from "./claude-code.js";
import type { Cli, Transcript } from "./cli.js";
import { codex } from "./codex.js";
import { cursor } from "./cursor.js";
import { gemini } from "./gemini.js";

const usage = { input_tokens: 9, output_tokens: 2, cached_input_tokens: 1, total_tokens: 11, cached: 1 };
const content = [
  { type: "text", text: "Done." },
  { type: "tool_use", name: "Read", input: { file_path: "a.js" } },
];
const init = { type: "system", subtype: "init", session_id: "s", model: "m" };
const says = { type: "assistant", message: { id: "1", model: "m", content, usage } };
const result = { type: "result", subtype: "success", is_error: false, result: "Done.", usage };

/** Each CLI's events, its two ways to close, and what its closing event must say for a success. */
const STREAMS: [string, Cli, object[], object[], (event: Record<string, unknown>) => boolean][] = [
  [
    "claude-code",
    claudeCode,
    [init, says, { type: "system", subtype: "api_retry", error: "529" }],
    [
      { ...result, model_usage_since_last_result: { m: { inputTokens: 9, costUSD: 0.1 } } },
      { type: "result", subtype: "error_during_execution", is_error: true, errors: ["No."] },
    ],
    (event) => event.type === "result" && event.subtype === "success" && !event.is_error,
  ],
  [
    "codex",
    codex,
    [
      { type: "thread.started", thread_id: "s" },
      { type: "item.started", item: { command: "ls" } },
      { type: "item.completed", item: { type: "file_change", changes: [{ kind: "add", path: "a.js" }] } },
      { type: "item.completed", item: { type: "agent_message", text: "Done." } },
    ],
    [
      { type: "turn.completed", usage },
      { type: "turn.failed", error: { message: "No." } },
    ],
    (event) => event.type === "turn.completed",
  ],
  [
    "gemini",
    gemini,
    [
      { type: "init", session_id: "s", model: "m" },
      { type: "tool_use", tool_name: "read_file", parameters: { file_path: "a.js" } },
      { type: "message", role: "assistant", content: "Done." },
    ],
    [
      { type: "result", status: "success", stats: { ...usage, models: { m: usage } } },
      { type: "result", status: "error", error: { type: "Fatal", message: "No." } },
    ],
    (event) => event.type === "result" && event.status === "success",
  ],
  [
    "cursor",
    cursor,
    [init, says, { type: "tool_call", subtype: "started", tool_call: { readToolCall: { args: { path: "a.js" } } } }],
    [result, { ...result, subtype: "error", is_error: true }],
    (event) => event.type === "result" && (event.subtype ?? "success") === "success" && !event.is_error,
  ],
];

function transcriptOf(cli: Cli, events: readonly unknown[]) {
  const transcript: Transcript = { text: "", bills: new Map() };
  const activities = events.filter(isRecord).flatMap((event) => cli.read(event, transcript));
  return { ...transcript, activities };
}

test.each(STREAMS)(
  "damaged events of %s give a sound transcript, and no false success",
  (_, cli, work, ends, isSuccess) => {
    const streams = fc.oneof(...ends.map((end) => mutationsOf([...work, end])));
    const property = fc.property(streams, (events) => {
      const { text, bills, closing, activities } = transcriptOf(cli, events as unknown[]);
      const isSucceeded = closing !== undefined && closing.error === undefined;
      expect(isSucceeded).toBe((events as unknown[]).filter(isRecord).some(isSuccess));
      expect(
        [text, closing?.error ?? "", ...activities.map((each) => each.text)].every((it) => typeof it === "string"),
      ).toBe(true);
      const amounts = [...bills.values()].flatMap((bill) => [...Object.values(bill.usage), bill.costUsd ?? 0]);
      expect(amounts.filter((amount) => !(amount >= 0 && Number.isFinite(amount)))).toEqual([]);
    });
    fc.assert(property, { seed: 11, numRuns: 400 });
  },
);

test("errors that are no text are passed over, and Cursor's subtype can fail a result", () => {
  const failed = { type: "result", subtype: "error", errors: [{ toString: 1 }, "No."] };
  expect(transcriptOf(claudeCode, [failed]).closing?.error).toBe("No.");
  expect(transcriptOf(cursor, [failed]).closing?.error).toBe("");
});

test("an answer that never ends is cut, and says so", () => {
  const delta = { type: "message", role: "assistant", content: "x".repeat(1 << 20) };
  const { text } = transcriptOf(gemini, Array(40).fill(delta));
  expect([text.length < 18 << 20, text.slice(-100)]).toEqual([true, expect.stringContaining("left out")]);
});
