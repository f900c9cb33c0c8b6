import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir, writeFiles } from "../../../test/support/files.js";
import { freePorts } from "../../../test/support/loopback.js";
import { call, scripted } from "../../../test/support/scripted.js";
import { served, TOKEN } from "../../../test/support/server.js";
import { timerFor } from "../../../test/support/timer.js";
import { type AgentOptions, defineTool, getAllBaseTools, run } from "../../index.js";
import { bookOf } from "../../service/schedules/catalog.js";
import { deleteSchedule } from "../../service/schedules/manage.js";
import { runOfPrompt } from "../../service/schedules/prompt-run.js";

type Call = ReturnType<typeof call>;
const create = (input = {}) => call("CronCreate", { cron: "0 9 * * *", timezone: "UTC", prompt: "tidy up", ...input });
const NINE = "2099-01-01T09:00:00Z";

/** An agent that makes the calls in its prompt. A scheduled one tries to write a file. */
async function setUp() {
  const place = await scripted(({ turn, lastText }) => {
    if (turn > 0) return "done";
    const calls = /^\[.*\]$/m.exec(lastText)?.[0];
    return { calls: calls ? JSON.parse(calls) : [call("Write", { file_path: "tidied", content: "x" })] };
  });
  const ask = async (calls: Call[], own: AgentOptions = {}) => {
    await run({ prompt: JSON.stringify(calls), options: { ...place.options, toolsets: ["automation"], ...own } });
    return place.requests.at(-1)?.toolResults.map(({ content }) => content) ?? [];
  };
  return { ...place, ask };
}

test("an agent has the tools only if its caller names them", async () => {
  const { ask, requests, cwd } = await setUp();
  writeFiles(cwd, { ".gatework/settings.json": '{ "toolsets": ["automation"] }' });
  await ask([call("Glob", { pattern: "*" })], { toolsets: undefined });
  const agents = { helper: { description: "d", prompt: "p", tools: ["CronCreate", "Read"] } };
  const errand = call("Agent", { prompt: "[]", description: "d", subagent_type: "helper" });
  await ask([errand], { toolsets: undefined, agents });
  expect(requests.map(({ tools }) => tools)).toContainEqual(["Read"]);
  expect(JSON.stringify(requests.map(({ body }) => body.tools))).not.toMatch(/"name":"Cron|CronList|RemoteTrigger/);
});

test("a stored prompt fires as text, can make no schedule, and is listed and deleted", async () => {
  const { ask, options, requests, cwd } = await setUp();
  const prompt = `tidy \${{ env.HOME }} ${options.apiKey}`;
  const [made] = await ask([create({ prompt })], { allowedTools: ["Write"] });
  expect(made).toContain("only while `gatework serve` is running");
  const { at, runs, service } = await timerFor(options);
  expect(JSON.stringify(await bookOf(service).list())).not.toContain(options.apiKey);

  await (await timerFor({ ...options, cwd: tempDir() })).at(NINE);
  expect(await runs()).toEqual([]);
  await at(NINE);
  const [fired] = await runs();
  expect(fired.status).toBe("passed");
  expect(existsSync(join(cwd, "tidied"))).toBe(true);
  expect(requests.at(-1)?.lastText).toContain("tidy ${{ env.HOME }}");
  expect(requests.at(-1)?.tools.filter((name) => name !== "GiveUp")).toEqual(["CronDelete", "CronList", "Write"]);

  const { id } = JSON.parse(made);
  const results = await ask([call("CronList"), call("CronDelete", { id }), call("CronDelete", { id })]);
  expect(results).toEqual([
    expect.stringContaining(fired.id),
    `Deleted ${id}.`,
    expect.stringContaining("no schedule"),
  ]);
  await at("2099-01-02T09:00:00Z");
  expect(await runs()).toHaveLength(1);
});

test.each<[string, AgentOptions, Pick<AgentOptions, "permissionMode" | "disallowedTools" | "toolsets">]>([
  ["its creator's mode", { permissionMode: "auto" }, {}],
  ["its creator's deny list", { disallowedTools: ["Write"] }, {}],
  ["the operator's mode", {}, { permissionMode: "plan" }],
  ["the operator's toolsets", {}, { toolsets: ["repo-readonly"] }],
  ["the operator's deny list", {}, { disallowedTools: ["Write"] }],
])("a firing is held to %s", async (_, creator, operator) => {
  const { ask, options, cwd, requests } = await setUp();
  await ask([create()], { toolsets: ["automation", "repo-edit"], ...creator });
  const { at, runs } = await timerFor({ ...options, ...operator });
  await at(NINE);
  expect(await runs()).toHaveLength(1);
  expect(requests.at(-1)?.toolResults).toMatchObject([{ name: "Write", isError: true }]);
  expect(existsSync(join(cwd, "tidied"))).toBe(false);
});

test("a firing that waited in the queue is still held to its creator's tools", async () => {
  const { ask, options, cwd, requests } = await setUp();
  await ask([create()], { allowedTools: ["Read"] });
  const operator = { ...options, tools: getAllBaseTools(), toolsets: ["repo-edit" as const] };
  const { fire, idle, runs, service } = await timerFor(operator, { maxRuns: 1, maxQueued: 1 });
  const workflow = { steps: [{ id: "hold", run: "until [ -e go ]; do sleep 0.05; done" }] };
  await service.supervisor.start({ workflow, trigger: { kind: "api" } });
  await fire(NINE);
  expect((await runs())[0].queued).toBe(true);
  writeFiles(cwd, { go: "" });
  await idle();
  expect(requests.at(-1)?.tools.filter((name) => name !== "GiveUp")).toEqual(["Read"]);
});

test("a firing gets the lesser of each limit, and no built-in tool for one that the creator replaced", async () => {
  const { ask, options } = await setUp();
  const [both, own] = [tempDir(), tempDir()];
  const guarded = defineTool({ name: "Bash", description: "d", inputSchema: { type: "object" }, call: async () => "" });
  await ask([create()], {
    tools: [...getAllBaseTools().filter(({ name }) => name !== "Bash"), guarded],
    allowedTools: ["Bash", "Read"],
    ...{ permissionMode: "auto", maxBudgetUsd: 0.5, maxTurns: 7, additionalDirectories: [both, own] },
  });
  const [{ id, stored }] = await bookOf((await timerFor(options)).service).list();
  if (!stored) throw new Error("Nothing was stored.");
  const sandbox = { network: true, allowWrite: [both, own], denyRead: ["a"] };
  const fired = runOfPrompt(
    id,
    { ...stored, limits: { ...(stored.limits as object), sandbox } },
    {
      ...options,
      ...{ permissionMode: "acceptEdits", maxBudgetTokens: 900, additionalDirectories: [both, tempDir()] },
      ...{ sandbox: { allowWrite: [both], denyRead: ["b"] }, webFetch: { allowPrivate: true } },
    },
  );
  expect(fired).toMatchObject({
    ...{ permissionMode: "default", maxBudgetTokens: 900, timeout: "1800s", maxTurns: 7 },
    allowedTools: ["CronDelete", "CronList", "Read"],
    additionalDirectories: [both],
    sandbox: { network: false, allowWrite: [both], denyRead: ["a", "b"] },
    webFetch: { allowPrivate: false },
  });
  expect(fired.maxBudgetUsd).toBeLessThan(0.5);
});

test.each<[AgentOptions, string]>([
  [{ canUseTool: () => ({ behavior: "allow" }) }, "canUseTool"],
  [{ hooks: { PreToolUse: [{ matcher: "Bash", hooks: [async () => ({})] }] } }, "hooks"],
  [{ persistSession: false }, "persistSession"],
  [{ env: { DEPLOY_KEY: undefined } }, "DEPLOY_KEY"],
])("a creator whose limits cannot be stored is refused: %#", async (own, message) => {
  const { ask, options } = await setUp();
  expect(await ask([create()], own)).toEqual([expect.stringContaining(message)]);
  expect(await (await timerFor(options)).schedules()).toEqual([]);
});

test("how often and how many are bounded, and a single firing fires once", async () => {
  const { ask, options } = await setUp();
  const wrong = await ask(["* * * * *", "0,58 * * * *", "*/10 0 9 * * *"].map((cron) => create({ cron })));
  expect(wrong).toEqual(Array(3).fill(expect.stringContaining("too often")));

  await ask([create({ once: true })]);
  const { at, runs, schedules, service } = await timerFor(options);
  for (const time of [NINE, "2099-01-02T09:00:00Z"]) await at(time);
  expect(await runs()).toHaveLength(1);
  const [spent] = await schedules();
  expect(spent).toMatchObject({ source: "agent", prompt: "tidy up", next_at: null });
  await deleteSchedule(service, spent.id);

  const many = await ask(Array.from({ length: 21 }, (_, minute) => create({ cron: `${minute} 9 * * *` })));
  expect(many.at(-1)).toContain("20 schedules");
  expect(await schedules()).toHaveLength(20);
});

test("RemoteTrigger starts a workflow on the configured server, and nowhere else", async () => {
  const server = await served({ ship: { inputs: { tag: {} }, steps: [{ id: "say", run: "echo ${{ inputs.tag }}" }] } });
  const { ask } = await setUp();
  const trigger = (input = {}) => call("RemoteTrigger", { workflow: "ship", inputs: { tag: "v1" }, ...input });
  const env = { GATEWORK_SERVER_URL: server.url, GATEWORK_SERVER_TOKEN: TOKEN };
  const [started, ...refused] = await ask(
    [trigger(), trigger({ url: server.url }), trigger({ workflow: "./x.yaml" })],
    {
      env,
    },
  );
  expect((await server.settled(JSON.parse(started).run_id)).steps[0].text).toContain("v1");
  expect(refused).toEqual([expect.stringContaining("url"), expect.stringContaining("has no workflow")]);
  expect(await server.json("/api/runs")).toHaveLength(1);
  expect(await ask([trigger()])).toEqual([expect.stringContaining("GATEWORK_SERVER_URL")]);
});

test("a workflow whose agent starts it again is stopped five runs deep", async () => {
  const again = { steps: [{ id: "again", prompt: "Go." }] };
  const script = ({ turn }) => (turn === 0 ? { calls: [call("RemoteTrigger", { workflow: "again" })] } : "Done.");
  const [port] = await freePorts(1);
  const run = { allowedTools: ["RemoteTrigger"], env: { GATEWORK_SERVER_URL: `http://127.0.0.1:${port}` } };
  const { json, settled, requests } = await served({ again }, { script, port, run });
  const first = await settled((await json("/api/runs", { workflow: "again", depth: 4 })).id);
  expect(first.errors).toEqual([]);
  await settled((await json("/api/runs"))[0].id);
  expect(JSON.stringify(requests.map(({ toolResults }) => toolResults))).toContain("5 deep at most");
  expect((await json("/api/runs")).map(({ trigger }) => trigger.depth)).toEqual([5, 4]);
});
