import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { conversation, type FakeRun, fakeCli } from "../../../../test/support/coding-clis.js";
import { tempDir, writeFiles } from "../../../../test/support/files.js";
import { isRunning } from "../../../../test/support/processes.js";
import type { Job } from "../worker.js";

const KEYS = { CURSOR_API_KEY: "cursor-secret", OPENAI_API_KEY: "openai-secret", GEMINI_API_KEY: "gemini-secret" };

function start(name: string, ...runs: FakeRun[]) {
  const { PATH, calls } = fakeCli(name, runs);
  return { ...conversation(name, { PATH, ...KEYS, ANTHROPIC_API_KEY: "anthropic-secret" }), calls };
}

const init = { type: "system", subtype: "init", session_id: "chat-1", model: "Composer" };
const says = (text: string) => ({ type: "assistant", message: { content: [{ type: "text", text }] } });
const result = { type: "result", subtype: "success", is_error: false, result: "Looking.Done ✓" };

test("Cursor's documented events give progress, the last answer, and usage at an unknown price", async () => {
  const reading = { type: "tool_call", subtype: "started", tool_call: { readToolCall: { args: { path: "a.js" } } } };
  const usage = { inputTokens: 5, outputTokens: 2, cacheReadTokens: 7, cacheWriteTokens: 1 };
  const events = ["A banner", "null", init, says("Looking."), reading, says("Done ✓"), { ...result, usage }];
  const { work, calls, activities, sessions } = start("cursor", { events });
  expect(await work()).toMatchObject({
    ending: "finished",
    text: "Done ✓",
    spent: { model: "Composer", spend: { usage: { input_tokens: 5, cache_read_input_tokens: 7 }, costUsd: null } },
  });
  expect(activities.map(({ text }) => text)).toEqual(["Looking.", "read a.js", "Done ✓"]);
  expect(sessions).toEqual(["chat-1"]);
  expect(calls()[0]).toMatchObject({ input: "Do the task.", args: expect.arrayContaining(["--force"]) });
  expect(Object.keys(calls()[0]?.env ?? {}).filter((name) => name.endsWith("KEY"))).toEqual(["CURSOR_API_KEY"]);
});

test("a read-only Cursor only answers questions", async () => {
  const { work, calls } = start("cursor", { events: [result] });
  await work({ isReadOnly: true });
  expect(calls()[0]?.args.join(" ")).toContain("--mode ask");
  expect(calls()[0]?.args).not.toContain("--force");
});

test("Cursor is not started where it would run a repository's hooks", async () => {
  const { work, calls, cwd } = start("cursor");
  writeFiles(cwd, { ".cursor/hooks.json": "{}" });
  expect(await work()).toMatchObject({ ending: "failed", error: expect.stringContaining("hooks.json") });
  expect(calls()).toEqual([]);
});

test.each<[string, FakeRun, string, string]>([
  ["exit 0 with no closing event", { events: [init, says("Done")] }, "failed", "gave no result"],
  ["a closing event and exit 1", { events: [result], code: 1 }, "failed", "exited with code 1"],
  ["an error with no words and exit 0", { events: [{ ...result, is_error: true, result: "" }] }, "failed", "code 0"],
  ["a spent quota", { stderr: "You've hit your usage limit", code: 1 }, "out_of_quota", "usage limit"],
  ["a minute's rate limit", { stderr: "429 rate limit exceeded", code: 1 }, "failed", "429"],
])("%s is no success", async (_, run, ending, words) => {
  expect(await start("cursor", run).work()).toMatchObject({ ending, error: expect.stringContaining(words) });
});

test("an event of over 32 MiB is dropped with a warning, and those after it are read", async () => {
  const { work, activities } = start("cursor", { events: [says("y".repeat(33 << 20)), says("Done"), result] });
  expect(await work()).toMatchObject({ ending: "finished", text: "Done" });
  expect(activities[0]).toEqual({ kind: "warning", text: "An event of over 32 MiB was dropped." });
});

test("a key that the CLI repeats is not in the error", async () => {
  const { error } = await start("cursor", { stderr: "Bad key cursor-secret", code: 1 }).work();
  expect(error).toContain("Bad key");
  expect(error).not.toContain("cursor-secret");
});

test("feedback goes to the same conversation, or with the whole prompt to a new one if that is gone", async () => {
  const { work, calls } = start("cursor", { stderr: "Chat not found", code: 1 }, { events: [init, result] });
  expect(await work({ session: "old", followUp: "Again." })).toMatchObject({ ending: "finished" });
  expect(calls().map(({ args, input }) => [args.includes("old"), input])).toEqual([
    [true, "Again."],
    [false, "Do the task."],
  ]);
});

test("any other failure of a resumed conversation is not paid for twice", async () => {
  const { work, calls } = start("cursor", { stderr: "Server error", code: 1 });
  expect(await work({ session: "old" })).toMatchObject({ ending: "failed" });
  expect(calls()).toHaveLength(1);
});

test("an abort ends the CLI's children, and keeps the session and the replies that were paid for", async () => {
  const message = { id: "m", model: "claude-sonnet-4-5", content: [{ text: "Hm" }], usage: { input_tokens: 1e6 } };
  const reply = { type: "assistant", message };
  const { work, calls, sessions } = start("claude-code", { events: [init, reply], hangs: true });
  const stop = new AbortController();
  const stopped = await work({ signal: stop.signal, report: () => stop.abort() });
  // At the base rate: the sum of many requests is not one long one.
  expect(stopped).toMatchObject({ ending: "failed", spent: { spend: { costUsd: 3 } } });
  expect(sessions).toEqual(["chat-1"]);
  expect(isRunning(calls()[0]?.pid ?? process.pid)).toBe(false);
});

test("a session that cannot be recorded stops the CLI", async () => {
  const { work } = start("cursor", { events: [init], hangs: true });
  const keepSession = () => Promise.reject(new Error("The disk is full."));
  expect(await work({ keepSession })).toMatchObject({ ending: "failed", error: "The disk is full." });
});

test("Codex's running totals are billed once, and its passing errors fail nothing", async () => {
  const turn = (input_tokens: number, cached_input_tokens: number) => ({
    events: [
      { type: "thread.started", thread_id: "t" },
      { type: "error", message: "Reconnecting" },
      { type: "turn.completed", usage: { input_tokens, cached_input_tokens, output_tokens: 1 } },
    ],
  });
  const { work } = start("codex", turn(100, 60), turn(250, 200));
  expect((await work()).spent?.spend.usage).toMatchObject({ input_tokens: 40, cache_read_input_tokens: 60 });
  expect(await work()).toMatchObject({
    ending: "finished",
    spent: { spend: { usage: { input_tokens: 10, cache_read_input_tokens: 140, output_tokens: 0 } } },
  });
});

test("a link that an agent left in its state folder is not written through", async () => {
  const { work, job } = start("gemini", { events: [{ type: "result", status: "success" }] });
  const elsewhere = tempDir({ "settings.json": "{}" });
  mkdirSync(job().stateDir);
  symlinkSync(elsewhere, join(job().stateDir, ".gemini"));
  expect(await work()).toMatchObject({ ending: "finished" });
  expect(readdirSync(elsewhere)).toEqual(["settings.json"]);
});

test("a step cannot send the key elsewhere", async () => {
  const { work, calls } = start("claude-code");
  const refused = await work({ stepEnv: { ANTHROPIC_BASE_URL: "http://127.0.0.1:1" } });
  expect(refused.error).toContain("cannot set ANTHROPIC_BASE_URL");
  expect(calls()).toEqual([]);
});

test.each<[Partial<Job>, string]>([
  [{ with: { depth: 1 } }, '"depth"'],
  [{ role: "uses" }, "takes a prompt"],
  [{ action: "review" }, "no actions"],
  [{ sandbox: {} }, "network"],
  [{ model: "--force" }, "as a model"],
])("check refuses %j", async (order, words) => {
  const { worker, job } = start("codex");
  await expect(worker.check(job(order))).rejects.toThrow(words);
});

test("check finds a missing program, and warns of a limit on turns only where there is none", async () => {
  const { worker, job } = conversation("gemini", { PATH: tempDir(), ...KEYS });
  await expect(worker.check(job())).rejects.toThrow("npm install -g @google/gemini-cli");
  expect(await worker.describe()).toMatchObject({ version: undefined, location: "not on PATH" });
  expect(await start("codex").worker.check(job({ maxTurns: 5 }))).toEqual([expect.stringContaining("turns")]);
  expect(await start("gemini").worker.check(job({ maxTurns: 5 }))).toEqual([]);
});

test("describe asks for the version", async () => {
  const { worker } = start("claude-code", { events: ["2.1.358 (Claude Code)"] });
  expect(await worker.describe()).toMatchObject({ version: "2.1.358" });
});
