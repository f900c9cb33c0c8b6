import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { writeFiles } from "../support/files.js";
import { withFakeServer } from "../support/lsp.js";
import { isRunning } from "../support/processes.js";

const HOVER = { operation: "hover", file_path: "a.x", line: 1, symbol: "two" };
const DIAGNOSTICS = { operation: "diagnostics", file_path: "a.x" };
const results = { "textDocument/hover": { contents: ["one", { value: "two" }] } };
const eventually = (check: () => void) => vi.waitFor(check, { timeout: 30_000 });

test.each([
  ["initialize", "die", /exited with code 3.*panic: out of cheese/s],
  ["initialize", "banner", /not the Language Server Protocol \(Welcome to the server/],
  ["initialize", "refuse", /failed at initialize: no can do/],
  ["textDocument/hover", "kill", /was killed by SIGKILL/],
  ["textDocument/hover", "badJson", /not the Language Server Protocol/],
  ["textDocument/hover", "flood", /sent a message of over 64 MB/],
  ["textDocument/hover", "silent", /did not answer textDocument\/hover within/],
])("a server that meets %s with %s is named, and leaves no process", async (method, fault, message) => {
  const config = fault === "silent" ? { requestTimeoutMs: 50 } : {};
  const { call, pids } = withFakeServer({ on: { [method]: fault } }, config);
  const result = await call(HOVER);
  expect(result).toEqual({ is_error: true, content: expect.stringMatching(message) });
  expect(result.content).toContain('language server "fake"');
  expect(pids().map(isRunning)).toEqual([false, false]);
});

test("a server that never starts up, or cannot be run, is named", async () => {
  const silent = withFakeServer({ on: { initialize: "silent" } }, { startupTimeoutMs: 50 });
  expect(await silent.ask(HOVER)).toMatch(/"fake".*did not answer initialize/);
  const broken = withFakeServer({}, { command: "./server" }, { "a.x": "two", server: "#!/no/such/shell\n" });
  chmodSync(join(broken.cwd, "server"), 0o755);
  expect(await broken.ask(HOVER)).toMatch(/"fake".*could not be started/);
});

test("calls share one server, which is started again after its death and ends with the session", async () => {
  const { ask, pids, close } = withFakeServer({ results });
  expect(await Promise.all([ask(HOVER), ask(HOVER)])).toEqual(["one\n\ntwo", "one\n\ntwo"]);
  expect(pids()).toHaveLength(2);
  process.kill(pids()[0], "SIGKILL");
  await eventually(() => expect(isRunning(pids()[1])).toBe(false));
  expect(await ask(HOVER)).toBe("one\n\ntwo");
  await close();
  expect(pids().map(isRunning)).toEqual([false, false, false, false]);
});

test("a call that the session's end overtakes starts nothing", async () => {
  const { call, pids } = withFakeServer({ results });
  const { content } = await call(HOVER, {
    keep(_, open) {
      const kept = open();
      kept.close();
      return kept;
    },
  });
  expect(content).toBe("The session has ended.");
  expect(pids()).toEqual([]);
});

test("without keep the server ends within the call, and it never sees a key", async () => {
  const { call, pids, received } = withFakeServer({ results }, { env: { MINE: "yes" } });
  const env = { PATH: process.env.PATH, OPENAI_API_KEY: "dummy-key-123", COPY: "dummy-key-123" };
  expect(await call(HOVER, { keep: undefined, env })).toEqual({ content: "one\n\ntwo" });
  expect(pids().map(isRunning)).toEqual([false, false]);
  expect(received("start")[0].env.MINE).toBe("yes");
  expect(JSON.stringify(received("start"))).not.toContain("dummy-key");
});

test("an abort cancels the request or the wait for a turn, and the server lives on", async () => {
  const { call, ask, received } = withFakeServer({ on: { "textDocument/hover": "silent" } });
  const controller = new AbortController();
  const first = call(HOVER, { abortSignal: controller.signal });
  await eventually(() => expect(received("textDocument/hover")).toHaveLength(1));
  const cancelled = { content: "Cancelled.", is_error: true };
  expect(await call(HOVER, { abortSignal: AbortSignal.timeout(50) })).toMatchObject({ is_error: true });
  controller.abort();
  expect(await first).toEqual(cancelled);
  await eventually(() => expect(received("cancelled")).toHaveLength(1));
  expect(await ask({ ...HOVER, operation: "definition" })).toBe(
    "No definition found at a.x:1:5, where the line goes on: two",
  );
  expect(received("start")).toHaveLength(1);
});

test("an answer from a loading project, or one put off, is asked for again", async () => {
  const { ask } = withFakeServer((cwd) => ({
    on: { "textDocument/references": "load", "textDocument/hover": "modified", "textDocument/definition": "unknown" },
    results: { ...results, "textDocument/references": [{ uri: `file://${cwd}/a.x` }] },
  }));
  expect(await ask({ ...HOVER, operation: "findReferences" })).toBe("a.x:1:1: one two");
  expect(await ask(HOVER)).toBe("one\n\ntwo");
  expect(await ask({ ...HOVER, operation: "definition" })).toContain("does not support textDocument/definition");
});

test("a server that stays busy gives no answer, and one that shows no sign of loading gives a doubted one", async () => {
  const config = { startupTimeoutMs: 3000 };
  const answers = await Promise.all(
    [{ on: { initialize: "busy" } }, { on: { initialize: "unsettled" } }, { capabilities: {} }].map((behaviour) =>
      withFakeServer({ results, ...behaviour }, config).ask(HOVER),
    ),
  );
  expect(answers[0]).toMatch(/still busy.*Indexing/);
  expect(answers[1]).toMatch(/still busy.*loading/);
  expect(answers[2]).toMatch(/^one\n\ntwo\n\[.*may be incomplete/);
});

test("an edit is handed over, and a file that comes, goes or turns binary starts the server again", async () => {
  const { ask, cwd, received } = withFakeServer({ results }, {}, { "a.x": "two", "b.x": "old", ".gitignore": "b.x" });
  await ask(HOVER);
  writeFiles(cwd, { "b.x": "new", "notes.txt": "" });
  await ask(HOVER);
  expect(received("textDocument/didOpen").map(({ params }) => params.textDocument.text)).toEqual(["two", "new"]);
  expect(received("start")).toHaveLength(1);
  writeFiles(cwd, { "b.x": "\0" });
  await ask(HOVER);
  rmSync(join(cwd, "b.x"));
  await ask(HOVER);
  expect(received("start")).toHaveLength(3);
});

test.each(["versioned", "unversioned"])("%s pushed diagnostics are those of the current text", async (push) => {
  const { ask, cwd } = withFakeServer({ capabilities: {}, push });
  expect(await ask(DIAGNOSTICS)).toBe("No problems in a.x.");
  writeFiles(cwd, { "a.x": "bad" });
  expect(await ask(DIAGNOSTICS)).toBe("a.x:1:1: error: It is bad | bad");
});

test("what a server's compiler finds after a save is waited for", async () => {
  const { ask } = withFakeServer({
    on: { initialize: "settled" },
    results: { "textDocument/diagnostic": { items: [] } },
  });
  expect(await ask(DIAGNOSTICS)).toBe("a.x:1:1: error: from the compiler | one two");
});

test.each([{ capabilities: {} }, { capabilities: {}, push: "stale" }, {}])(
  "no report is never taken for no problems: %j",
  async (behaviour) => {
    const { call } = withFakeServer(behaviour, { requestTimeoutMs: 600 });
    expect(await call(DIAGNOSTICS)).toEqual({
      is_error: true,
      content: expect.stringMatching(/gave no report on a.x|did not answer/),
    });
  },
);
