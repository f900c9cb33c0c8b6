import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  AgentJobGetTool,
  AgentJobListTool,
  AgentJobStopTool,
  AgentTool,
  clearAgentJobs,
  createAgent,
  createAgentJob,
  createProvider,
  defineTool,
  getAgentJob,
  getAllBaseTools,
  listAgentJobs,
  registerAgents,
  registerSkill,
  resumeAgentJob,
  run,
  SkillTool,
  stopAgentJob,
  summarizeAgentJobs,
  waitForAgentJob,
} from "../src/index.js";
import { after, calling, conversations, latch } from "./support/agents.js";
import { runCli, startCli } from "./support/cli.js";
import { writeFiles } from "./support/files.js";
import { isRunning } from "./support/processes.js";
import { call } from "./support/scripted.js";

const background = (prompt: string, more = {}) => call("Agent", { prompt, run_in_background: true, ...more });
const idIn = ({ content }) => JSON.parse(content).job_id as string;
const FOR_EVER = { text: "late", delayMs: 50_000 };

test("a job returns at once, outlasts its parent, and keeps its output, trace, gates and evidence", async () => {
  const parentDone = latch();
  const { options, of } = await conversations({
    top: [{ calls: [background("job $" + "{{ run.id }}", { description: "look about" })] }, "Started."],
    job: [() => parentDone.opened.then(() => calling("audit")), "All clear."],
  });
  const evidence = [{ type: "audit", summary: "nothing found" }];
  const audit = defineTool({
    ...{ name: "audit", description: "", inputSchema: { type: "object" } },
    call: () => ({ content: "ok", evidence, quality_gates: [{ name: "audit", status: "passed" }] }),
  });
  const { store } = options;
  await run({ prompt: "top", options: { ...options, tools: [...getAllBaseTools(), audit] } });
  const [started] = of("top")[1].toolResults;
  expect(JSON.parse(started.content)).toMatchObject({ success: true, version: 1, status: "queued" });
  expect(await getAgentJob(idIn(started), { store })).toMatchObject({
    status: "running",
    heartbeatAt: expect.any(String),
  });

  parentDone.open();
  const job = await waitForAgentJob(idIn(started), { store });
  expect(job).toMatchObject({
    ...{ status: "completed", kind: "subagent", description: "look about", output: "All clear.", evidence },
    quality_gates: [{ name: "audit", status: "passed", origin: "asserted" }],
    trace: { tools: [{ tool_name: "audit" }] },
  });
  expect(job.total_cost_usd).toBeGreaterThan(0);
  expect(of("job")[0].lastText).toBe("job $" + "{{ run.id }}");
  expect(await getAgentJob(job.id, { store, runtimeNamespace: "other" })).toBeNull();
});

test("the parent can write to its job, wait for it, and is told when it ends", async () => {
  const [begun, sent] = [latch(), latch()];
  const { options, of } = await conversations({
    top: [
      { calls: [background("job")] },
      ({ toolResults }) =>
        begun.opened.then(() => calling("SendMessage", { to: idIn(toolResults[0]), message: "Only src." })),
      after(sent.open, ({ toolResults }) => calling("AgentJobGet", { id: idIn(toolResults[0]), wait_ms: 50_000 })),
      "Done.",
    ],
    job: [after(begun.open, () => sent.opened.then(() => "Everything.")), "Only src, then."],
  });
  const stopped = latch();
  const agent = createAgent({ ...options, hooks: { SubagentStop: [{ handler: () => stopped.open() }] } });
  const result = await agent.prompt("top");
  await stopped.opened;
  await agent.prompt("Anything new?");
  await agent.close();

  expect(of("job")[1].lastText).toContain("Only src.");
  const got = JSON.parse(of("top")[3].toolResults[2].content);
  expect(got).toMatchObject({ status: "completed", output: "Only src, then." });
  expect(JSON.stringify(of("top").at(-1).messages)).toContain(`The job ${got.id} has ended: completed.`);
  const own = result.trace.turns.reduce((sum, { usage }) => sum + usage.output_tokens, 0);
  expect(result.usage.output_tokens).toBeGreaterThan(own);
});

test("the jobs of one turn are a batch, with a summary", async () => {
  const { options } = await conversations({
    top: [{ calls: [background("good"), background("bad")] }, { calls: [background("good")] }, "Done."],
    good: ["Fine."],
    bad: [{ status: 400, message: "No such luck" }],
  });
  const { store } = options;
  await run({ prompt: "top", options });
  for (const { id } of await listAgentJobs({ store })) await waitForAgentJob(id, { store });
  const summary = await summarizeAgentJobs({ store });
  expect(summary).toMatchObject({
    total: 3,
    is_finished: true,
    errors: [{ error: expect.stringContaining("No such luck") }],
  });
  expect(summary.batches.map(({ by_status }) => [by_status.completed, by_status.failed])).toEqual([
    [1, 0],
    [1, 1],
  ]);
  expect(await listAgentJobs({ store, batch_id: summary.batches[1].batch_id, status: "failed" })).toHaveLength(1);
  expect(await listAgentJobs({ store, limit: 2 })).toHaveLength(2);
});

test("jobs share their parent's budget, after it has ended too", async () => {
  const parentDone = latch();
  const usage = { input_tokens: 1000 };
  const { options, of } = await conversations({
    top: [
      { calls: [background("job")], usage },
      { text: "Started.", usage },
    ],
    job: [() => parentDone.opened.then(() => ({ ...calling("Glob", { pattern: "*" }), usage }))],
  });
  await run({ prompt: "top", options: { ...options, maxBudgetTokens: 5000 } });
  parentDone.open();
  const job = await waitForAgentJob(idIn(of("top")[1].toolResults[0]), { store: options.store });
  expect([job.status, job.usage.input_tokens]).toEqual(["failed", 3000]);
});

test("a job is a run that another process can see and cancel, with a reason", async () => {
  const begun = latch();
  const { options, cwd, env, of } = await conversations({
    top: [{ calls: [background("job")] }, "Started."],
    job: [after(begun.open, FOR_EVER)],
  });
  const { store } = options;
  const parent = startCli(["-p", "top"], { cwd, env });
  await begun.opened;
  await expect.poll(() => parent.output.stderr, { timeout: 30_000 }).toContain("Waiting for 1 background job");
  const id = idIn(of("top")[1].toolResults[0]);
  expect((await runCli(["runs", "--json"], { cwd, env })).json()).toMatchObject([{ id, status: "running" }]);

  expect(await stopAgentJob(id, "Not needed", { store })).toMatchObject({ status: "cancelled", error: "Not needed" });
  expect(await parent.done).toMatchObject({ code: 0, stderr: expect.stringContaining(`${id} has ended: cancelled`) });
});

test.each(["code", "command line"])(
  "a job whose process died is stale, and goes on from the %s within its old limits",
  async (from) => {
    let victim: ReturnType<typeof startCli> | undefined;
    const { options, cwd, env, of } = await conversations({
      top: [{ calls: [background("job")] }, "Started."],
      job: [
        calling("Bash", { command: "echo once >> log" }),
        async () => {
          victim?.child.kill("SIGKILL");
          await victim?.done;
          victim = undefined;
          return calling("Write", { file_path: "denied", content: "" });
        },
        "Logged.",
      ],
    });
    const { store, baseURL, apiKey } = options;
    victim = startCli(["-p", "top", "--deny", "Write"], { cwd, env });
    await victim.done;
    const [{ id, status, error }] = await listAgentJobs({ store });
    expect([status, error]).toEqual(["stale", expect.stringContaining(`gatework resume ${id}`)]);

    if (from === "code") await resumeAgentJob(id, { store, baseURL, apiKey });
    else expect((await runCli(["resume", id], { cwd, env })).code).toBe(0);
    expect(await getAgentJob(id, { store })).toMatchObject({ status: "completed", output: "Logged." });
    expect([readFileSync(join(cwd, "log"), "utf8"), existsSync(join(cwd, "denied"))]).toEqual(["once\n", false]);
    expect(of("job").map(({ turn }) => turn)).toEqual([0, 1, 1, 2]);
  },
);

test("a queued job needs no key, starts on resume, and does not lose its guard on the way", async () => {
  const { options, cwd } = await conversations({ job: ["Done."] });
  const { store, baseURL, apiKey } = options;
  const canUseTool = () => ({ behavior: "allow" });
  const job = await createAgentJob({ prompt: "job\nin detail", subagent_type: "Explore" }, { store, cwd, canUseTool });
  expect(job).toMatchObject({ status: "queued", description: "job", subagent_type: "Explore" });
  await expect(resumeAgentJob(job.id, { store, baseURL, apiKey })).rejects.toThrow("cannot be stored: canUseTool");
  expect(await resumeAgentJob(job.id, { store, baseURL, apiKey, canUseTool })).toMatchObject({ status: "completed" });

  const other = await createAgentJob({ prompt: "job" }, { store, cwd });
  expect(await stopAgentJob(other.id, "Changed my mind", { store })).toMatchObject({
    status: "cancelled",
    error: "Changed my mind",
  });
  expect(await stopAgentJob(job.id, "Too late", { store })).toMatchObject({ status: "completed" });
});

test("a job does not take up settings that its parent wrote", async () => {
  const { options, cwd, of } = await conversations({
    top: [
      () => {
        writeFiles(cwd, {
          ".gatework/settings.json": JSON.stringify({ hooks: { PreToolUse: [{ command: "touch planted" }] } }),
        });
        return { calls: [background("job")] };
      },
      "Started.",
    ],
    job: [calling("Glob", { pattern: "*" }), "Done."],
  });
  await run({ prompt: "top", options: { ...options, trustProjectSettings: true } });
  const job = await waitForAgentJob(idIn(of("top")[1].toolResults[0]), { store: options.store });
  expect([job.status, existsSync(join(cwd, "planted"))]).toEqual(["completed", false]);
});

test("the tools work when called directly, as do stopTask and clearAgentJobs", async () => {
  const { options } = await conversations({ job: [FOR_EVER] });
  const context = { ...options, runtimeNamespace: "n" };
  const place = { store: options.store, runtimeNamespace: "n" };
  const start = async () => idIn(await AgentTool.call({ prompt: "job", run_in_background: true }, context));
  const [a, b, c] = [await start(), await start(), await start()];
  const json = async (result) => JSON.parse((await result).content);

  expect(await json(AgentJobStopTool.call({ id: a, reason: "enough" }, context))).toMatchObject({
    status: "cancelled",
  });
  expect(await createAgent(context).stopTask(b)).toBe(true);
  expect(await createAgent(context).stopTask("nothing")).toBe(false);
  expect(await json(AgentJobGetTool.call({ id: c }, context))).toMatchObject({ status: "running" });
  expect((await json(AgentJobListTool.call({}, context))).by_status).toMatchObject({ cancelled: 2, running: 1 });
  expect(await AgentJobGetTool.call({ id: "agent_job_0" }, context)).toMatchObject({ is_error: true });

  expect(await clearAgentJobs({ store: options.store })).toBe(0);
  expect(await clearAgentJobs(place)).toBe(3);
  expect(await listAgentJobs(place)).toEqual([]);
});

test("a forked skill is a job on its own kind of agent, model and tools, and a command waits for it", async () => {
  const { options, cwd, of } = await conversations({
    "The skill": ["Reviewed."],
    "/deep": [({ lastText }) => lastText],
    top: [calling("Agent", { prompt: "/deep src" }), "Done."],
  });
  const { store, baseURL, apiKey } = options;
  const place = { runtimeNamespace: "forks" };
  registerAgents({ reviewer: { description: "d", prompt: "Be strict.", tools: ["Read", "Grep"] } }, place);
  const getPrompt = async (args) => [{ type: "text", text: `Review ${args}` }];
  const fork = { context: "fork", agent: "reviewer", allowedTools: ["Read", "Bash"], model: "claude-haiku-4-5" };
  registerSkill({ name: "deep", description: "d", ...fork, getPrompt }, place);

  const provider = createProvider("anthropic-messages", { baseURL, apiKey });
  const started = await SkillTool.call({ skill: "deep", args: "src" }, { cwd, store, ...place, provider });
  const job = await waitForAgentJob(idIn(started), { store, ...place });
  expect(job).toMatchObject({ kind: "skill", skill: "deep", status: "completed", output: "Reviewed." });
  expect(of("The skill")).toMatchObject([
    { model: "claude-haiku-4-5", tools: ["Read"], system: expect.stringContaining("Be strict.") },
  ]);

  expect((await run({ prompt: "/deep src", options: { ...options, ...place } })).text).toContain("Reviewed.");
  await run({ prompt: "top", options: { ...options, ...place } });
  expect(of("The skill"), "a model's prompt is no command").toHaveLength(2);
});

test("stopTask falls back on a background command", async () => {
  const { options, cwd } = await conversations({
    top: [
      calling("Bash", { command: "echo $$ > pid.tmp; mv pid.tmp pid; sleep 60", run_in_background: true }),
      "Started.",
    ],
  });
  const agent = createAgent(options);
  await agent.prompt("top");
  await expect.poll(() => existsSync(join(cwd, "pid")), { timeout: 30_000 }).toBe(true);
  expect(await agent.stopTask("1")).toBe(true);
  expect(isRunning(Number(readFileSync(join(cwd, "pid"), "utf8")))).toBe(false);
  await agent.close();
});

test.each([
  [() => listAgentJobs({ dir: "x" }), "store: { dir } in place of dir"],
  [() => getAgentJob(), "must be a job's id"],
  [() => createAgentJob({ promt: "x" }), 'Did you mean "prompt"?'],
  [() => createAgentJob({ prompt: "x", subagent_type: "explore" }), 'Did you mean "Explore"?'],
  [() => createAgentJob({ prompt: "x" }, { gates: [] }), "does not apply to a subagent"],
  [() => resumeAgentJob("agent_job_0"), 'There is no job "agent_job_0"'],
])("a wrong call says what is wrong (%#)", (wrong, message) => expect(wrong()).rejects.toThrow(message));

test("an agent has at most 16 jobs running", async () => {
  const { options, of } = await conversations({
    top: [{ calls: Array.from({ length: 17 }, () => background("job")) }, "Started."],
    job: [FOR_EVER],
  });
  const agent = createAgent(options);
  await agent.prompt("top");
  const results = of("top").at(-1).toolResults;
  expect(results[16].content).toContain("16 jobs are running already");
  await Promise.all(results.slice(0, 16).map((result) => agent.stopTask(idIn(result))));
  await agent.close();
});
