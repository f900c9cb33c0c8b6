import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { agentProject } from "../../../../test/support/own-agents.js";
import { isRunning } from "../../../../test/support/processes.js";
import type { Job, Operator } from "../worker.js";

const PRELUDE = `const request = JSON.parse(require("fs").readFileSync(0, "utf8"));
const send = (line) => console.log(JSON.stringify(line));
const result = (rest) => send({ type: "result", ...rest });`;
const ECHO = "result({ data: { request, env: process.env } })";

async function setUp(code: string, manifest: object = {}, operator: Partial<Operator> = {}) {
  const project = agentProject(
    {
      ".gatework/agents/mine/manifest.json": JSON.stringify({ entry: "mon agént.cjs", ...manifest }),
      ".gatework/agents/mine/mon agént.cjs": `${PRELUDE}\n${code}`,
    },
    operator,
  );
  const worker = await project.find("mine");
  const check = (job: Partial<Job> = {}) => worker.check(project.job(job));
  return { ...project, worker, check, work: (job: Partial<Job> = {}) => worker.work(project.job(job)) };
}

test("the request has the whole job, with the fields' defaults", async () => {
  const inputs = { size: { type: "number", default: 3 }, action: { type: "string", required: true } };
  const { work, cwd, home } = await setUp(ECHO, { inputs });
  const handoffs = new Map([["build", { text: 'it\'s "done"\n$(date) 日本', data: [1] }]]);
  const job = { action: "send", handoffs, feedback: "No.", followUp: "Again.", session: "s", outputSchema: {} };
  expect((await work(job)).data).toHaveProperty("request", {
    protocol: 1,
    role: "prompt",
    key: "run/step",
    prompt: "Do it.",
    follow_up: "Again.",
    session: "s",
    action: "send",
    with: { size: 3, action: "send" },
    handoffs: Object.fromEntries(handoffs),
    feedback: "No.",
    settings: {},
    cwd,
    state_dir: join(home, "state"),
    read_only: false,
    output_schema: {},
  });
});

test("it gets no key or setting that it does not declare", async () => {
  const env = { OPENAI_API_KEY: "dummy-openai", ANTHROPIC_API_KEY: "dummy-anthropic", OTHER: "x", T: "dummy-token" };
  const { work, worker, check } = await setUp(
    ECHO,
    { env: ["OPENAI_API_KEY"], settings: { required: [{ key: "token", env: "T" }], optional: ["region"] } },
    { env, agentSettings: { mine: { token: "from-file", region: "eu-central-1", api_key: "of-another" } } },
  );
  const { data } = await work({ stepEnv: { STEP: "1" } });
  expect(data).toMatchObject({ env: { OPENAI_API_KEY: "dummy-openai", STEP: "1" } });
  expect(data).toHaveProperty("request.settings", { token: "dummy-token", region: "eu-central-1" });
  expect(JSON.stringify(data)).not.toMatch(/dummy-anthropic|OTHER|of-another/);
  expect(worker.secrets).toEqual(["dummy-openai", "dummy-token"]);
  expect(await check()).toEqual([expect.stringContaining('declares no setting "api_key"')]);
});

test("progress, session and usage are picked out from among the logs", async () => {
  const { work, activities, sessions } = await setUp(`console.log("hello"); send({ level: "info" });
    send({ type: "progress", kind: "tool", text: "One\\ntwo" }); send({ type: "session", id: "s1" });
    process.stdout.write("x".repeat(17 << 20) + "\\r\\n");
    process.stdout.write(JSON.stringify({ type: "result", text: "Done.", error: null, usage: { output_tokens: 4 } }));`);
  expect(await work()).toMatchObject({
    ending: "finished",
    text: "Done.",
    spent: { model: "mine", spend: { usage: { output_tokens: 4 }, costUsd: null } },
  });
  expect([activities, sessions]).toEqual([[{ kind: "tool", text: "One" }], ["s1"]]);
});

test("usage with no cost is priced by its model", async () => {
  const modelOptions = { catalog: { house: { price: { input: 1, output: 2 } } } };
  const { work } = await setUp('result({ usage: { model: "house", output_tokens: 1e6 } })', {}, { modelOptions });
  expect((await work()).spent?.spend.costUsd).toBe(2);
});

test.each([
  ['console.log("all good")', "failed", /ended without a result.*all good$/s],
  ['result({}); console.error("boom"); process.exitCode = 3', "failed", /exited with code 3.*boom$/s],
  ['result({ error: "No such ticket." })', "failed", /failed: No such ticket\.$/],
  ['result({ error: "" })', "failed", /gave no reason/],
  ['result({ eror: "x" })', "failed", /Did you mean "error"/],
  ["result({ text: 5 })", "failed", /"text" must be text/],
  ["result({ usage: { cost_usd: -1 } })", "failed", /"cost_usd" must be 0 or more/],
  ["result({}); result({})", "failed", /more than one result/],
  ['send({ type: "session", id: 5 }); result({})', "failed", /"id" is not text/],
  ['result({ text: "y".repeat(17 << 20) })', "failed", /without a result.*over 16 MiB was dropped/s],
  ['result({ out_of: "quota" })', "out_of_quota", /ran out of quota/],
  ['console.error("y".repeat(1e6) + "end")', "failed", /^.{0,7000}end$/s],
])("%s ends as %s", async (code, ending, error) => {
  expect(await (await setUp(code)).work()).toMatchObject({ ending, error: expect.stringMatching(error) });
});

test("a cancellation ends the agent and its children", async () => {
  const { work } = await setUp(`const child = require("child_process").spawn("sleep", ["600"]);
    send({ type: "progress", text: String(child.pid) });`);
  const stop = new AbortController();
  const { error } = await work({ signal: stop.signal, report: ({ text }) => stop.abort(Number(text)) });
  expect(error).toContain("was stopped");
  expect(isRunning(stop.signal.reason)).toBe(false);
});

const inputs = { files: { type: "string[]", required: true }, limit: { type: "number" } };
const settings = {
  required: [{ key: "token", env: "TOKEN", when: { auth: "bearer" } }],
  optional: [{ key: "auth", default: "bearer" }],
};

test.each<[object, Partial<Job>, string]>([
  [{ inputs }, {}, 'needs "files" under "with"'],
  [{ inputs }, { with: { files: [], limt: 1 } }, 'no field "limt". Did you mean "limit"?'],
  [{ inputs }, { with: { files: [1] } }, '"files" must be a list of texts'],
  [{}, { with: { constructor: 1 } }, 'no field "constructor"'],
  [{ capabilities: ["phase:standard"] }, { role: "judge" }, 'lacks the capability "phase:gate"'],
  [{ capabilities: ["notify"] }, {}, "cannot take a prompt"],
  [{ binaries: ["no-such-program"] }, {}, "no-such-program, which is not on PATH"],
  [{ settings }, {}, "Set agents.mine.token in settings.json, or the variable TOKEN."],
  [{ entry: "gone.js" }, {}, "gone.js is not a file"],
  [{}, { isReadOnly: true }, "Only a sandbox"],
  [{}, { maxTurns: 2 }, "no limit on turns"],
])("the manifest %j refuses %j", async (manifest, order, message) => {
  await expect((await setUp(ECHO, manifest)).check(order)).rejects.toThrow(message);
});

test("a setting whose condition does not hold is not needed", async () => {
  expect(await (await setUp(ECHO, { settings }, { agentSettings: { mine: { auth: "none" } } })).check()).toEqual([]);
});

test("an expression fits any field before the run, and its value is checked in the run", async () => {
  const { check, work } = await setUp(ECHO, { inputs });
  const job = { with: { files: ["${{ item }}"], limit: "${{ inputs.limit }}" } };
  expect(await check(job)).toEqual([]);
  expect((await work(job)).error).toContain('"limit" must be a number');
});

test("a manifest of over 1 MiB is refused", async () => {
  await expect(setUp(ECHO, { description: "y".repeat(1 << 20) })).rejects.toThrow("1 MiB at most");
});

test("an entry with no manifest takes any fields, once it is executable", async () => {
  const { find, job, cwd } = agentProject({ run: `#!/bin/sh\necho '{"type":"result","text":"hi"}'` });
  const worker = await find("mine", { mine: { entry: "run" } });
  await expect(worker.check(job())).rejects.toThrow("chmod +x");
  chmodSync(join(cwd, "run"), 0o755);
  expect(await worker.work(job({ with: { any: 1 } }))).toEqual({ ending: "finished", text: "hi", data: null });
});
