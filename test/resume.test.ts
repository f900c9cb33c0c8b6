import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { BusyError, getWorkflowRun } from "../src/index.js";
import { git, tempRepo, writeFiles } from "./support/files.js";
import { cancelWorkflow, isOnCluster, refusalOf, resumeWorkflow, runWorkflow, startWorkflow } from "./support/hosts.js";
import { byId, noting, place, statuses } from "./support/runs.js";
import { call, scripted } from "./support/scripted.js";

const resume = (report, { store, apiKey }, extra = {}) => resumeWorkflow(report.id, { store, apiKey, ...extra }).wait();
const note = (id, needs = [], extra = {}) => ({ id, needs, uses: "note", ...extra });

function skipAhead(ms) {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + ms, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
}

test("a resume tries only what failed, down to one item of a sub-workflow, and a new run starts from nothing", async () => {
  const where = place({ "sub.yaml": "steps: [{ id: x, uses: note }, { id: y, needs: x, uses: note }]" });
  let isBroken = true;
  const { runners, paths } = noting((_, { path }) =>
    isBroken && path === "each[1]/y" ? Promise.reject(new Error("down")) : {},
  );
  const workflow = {
    steps: [note("first"), { id: "each", needs: "first", for_each: [1, 2], uses: "sub.yaml" }, note("last", ["each"])],
  };
  const failed = await runWorkflow({ ...where, runners, workflow });
  expect(failed.errors).toEqual(['Step "each" failed: Item 1 failed: Its step "y" failed: down']);

  expect(await refusalOf(resume(failed, where))).toMatch(/no runner.* "note"/);
  [isBroken, paths.length] = [false, 0];
  expect(await resume(failed, where, { runners })).toMatchObject({ id: failed.id, status: "passed", errors: [] });
  expect((await resume(failed, where, { runners })).status).toBe("passed");
  expect(paths).toEqual(["each[1]/y", "last"]);
  expect((await runWorkflow({ ...where, runners, workflow })).id).not.toBe(failed.id);
  expect(paths).toHaveLength(8);
});

test("from reruns a step and its dependants at the round that they reached, with fresh values", async () => {
  const where = place();
  let serial = 0;
  const { runners, paths } = noting((input, { path }) =>
    path === "check" ? Promise.reject(new Error("no")) : { data: input.n ?? ++serial },
  );
  const steps = [
    note("other"),
    note("build"),
    note("check", ["build"], { with: { n: "${{ steps.build.data }}" }, on_fail: { back_to: "build" } }),
  ];
  const report = await runWorkflow({ ...where, runners, workflow: { steps } });
  paths.length = 0;
  expect(byId(await resume(report, where, { runners, from: "build" })).check.data).toBe(4);
  expect(paths).toEqual(["build@2", "check@2"]);
  await expect(resume(report, where, { runners, from: "biuld" })).rejects.toThrow('Did you mean "build"');
});

describe("an edited definition", () => {
  const file = (a, b, gate = "true") => ({
    "w.yaml": `steps:\n- { id: a, run: "${a}" }\n- { id: b, needs: a, run: "${b}" }\n- { id: g, needs: b, gate: { run: "${gate}" } }`,
  });
  const ECHO = "echo ${{ steps.a.text }}";

  test("is taken up where only unfinished steps changed, and a gate does not blame the agent", async () => {
    const inProject = (files) => ({ ".gatework/workflows/w.yaml": files["w.yaml"] });
    const where = { ...place(), cwd: tempRepo(inProject(file("echo 1", "exit 1"))) };
    const failed = await runWorkflow({ ...where, workflow: "w" });
    writeFiles(where.cwd, inProject(file("echo 1", ECHO)));
    expect(await resume(failed, where)).toMatchObject({
      status: "passed",
      warnings: [expect.stringContaining("has changed")],
    });
  });

  test("never leaves a stale result, and a gate never changes unasked", async () => {
    const where = place(file("echo 1", ECHO, "false"));
    const failed = await runWorkflow({ ...where, workflow: "w.yaml" });
    writeFiles(where.cwd, file("echo 1", ECHO));
    await expect(resume(failed, where)).rejects.toThrow("--from g");
    expect((await resume(failed, where, { keepDefinition: true })).status).toBe("failed");
    writeFiles(where.cwd, file("echo 2", ECHO));
    await expect(resume(failed, where, { from: "b" })).rejects.toThrow("--from a");
    expect(byId(await resume(failed, where, { from: "a" }))).toMatchObject({
      b: { text: "2" },
      g: { status: "passed" },
    });
  });
});

describe("approvals", () => {
  const decide = (report, where, approval, extra = {}) => resume(report, where, { approval, ...extra });

  test("one decision releases one waiter, and a failed branch still fails the run", async () => {
    const where = place();
    const steps = [
      { id: "a", approval: "A?" },
      { id: "b", approval: "B?" },
      { id: "go", needs: "a", run: "echo ${{ steps.a.data.by }}" },
      { id: "bad", run: "echo x >> tries; exit 1" },
    ];
    const parked = await runWorkflow({ ...where, workflow: { steps } });
    expect(parked).toMatchObject({
      status: "waiting",
      proof: null,
      waiting: [{ step: "a", message: "A?" }, { step: "b" }],
    });
    await expect(decide(parked, where, { decision: "approved" })).rejects.toThrow("More than one step waits: a, b");
    const half = await decide(parked, where, { decision: "approved", step: "a", by: "lead" });
    expect([half.status, statuses(half).b, byId(half).go.text]).toEqual(["waiting", "waiting", "lead"]);
    expect((await decide(parked, where, { decision: "approved" })).status).toBe("failed");
    expect(readFileSync(join(where.cwd, "tries"), "utf8")).toBe("x\n");
    await expect(decide(parked, where, { decision: "approved" })).rejects.toThrow("not waiting");
  });

  test("a rejection's comment returns to the agent's conversation, in the same worktree, and is in the proof", async () => {
    const write = (content) => ({ calls: [call("Write", { file_path: "a.txt", content })] });
    const { options, requests } = await scripted([write("one"), "Done.", write("two"), "Changed."]);
    const cwd = tempRepo({ "a.txt": "" });
    const steps = [
      { id: "build", prompt: "Write." },
      { id: "ok", needs: "build", approval: {}, on_fail: { back_to: "build" } },
    ];
    const parked = await runWorkflow({ ...options, cwd, workflow: { workspace: { kind: "worktree" }, steps } });
    expect(git(cwd, "show", `${parked.branch}:a.txt`)).toBe("one");
    const again = await decide(parked, options, { decision: "rejected", comment: "Say two." });
    expect([again.waiting[0].step, requests[2].turn, requests[2].lastText]).toEqual([
      "ok@2",
      2,
      expect.stringContaining("Say two."),
    ]);

    const done = await decide(
      parked,
      { store: options.store, apiKey: options.apiKey },
      { decision: "approved", step: "ok" },
    );
    expect([done.status, git(cwd, "show", `${done.branch}:a.txt`)]).toEqual(["passed", "two"]);
    const { payload } = JSON.parse(readFileSync(done.proof, "utf8"));
    expect(JSON.parse(Buffer.from(payload, "base64")).predicate.approvals).toMatchObject([
      { decision: "rejected" },
      { decision: "approved" },
    ]);
  });

  test("a timeout rejects, even if an approval comes after it", async () => {
    const where = place();
    const parked = await runWorkflow({ ...where, workflow: { steps: [{ id: "ok", approval: { timeout: "1h" } }] } });
    skipAhead(3_700_000);
    expect((await decide(parked, where, { decision: "approved" })).errors).toEqual([
      expect.stringContaining("Nobody approved it in time"),
    ]);
  });

  test("time spent parked is not charged, and a key that only finished steps needed is not asked for", async () => {
    const { options } = await scripted(["Done."]);
    const steps = [
      { id: "build", prompt: "Go." },
      { id: "ok", needs: "build", approval: {} },
      { id: "then", needs: "ok", run: "sleep 0.1" },
    ];
    const parked = await runWorkflow({ ...options, workflow: { budget: { time: "10m" }, steps } });
    skipAhead(86_400_000);
    // A worker keeps its keys from run to run, and is checked for every step that its queue may be sent.
    const apiKey = isOnCluster() ? options.apiKey : undefined;
    expect((await decide(parked, { store: options.store, apiKey }, { decision: "approved" })).status).toBe("passed");
  });

  test("a judge that escalates parks the run, and is not asked again", async () => {
    const { options, requests } = await scripted(["Too risky for me.\nESCALATE"]);
    const parked = await runWorkflow({
      ...options,
      workflow: { steps: [{ id: "g", gate: { run: "echo x >> ran", judge: "Safe?" } }] },
    });
    expect(parked.waiting[0].message).toContain("Too risky");
    expect((await decide(parked, options, { decision: "approved" })).status).toBe("passed");
    expect([requests.length, readFileSync(join(options.cwd, "ran"), "utf8")]).toEqual([1, "x\n"]);
  });
});

test("spent quota parks the run, which goes on in mid-conversation with its spend kept", async () => {
  const usage = { input_tokens: 1000 };
  const quota = { status: 429, code: "insufficient_quota", message: "You exceeded your current quota" };
  const { options, requests } = await scripted([
    { calls: [call("Bash", { command: "echo x >> log" })], usage },
    quota,
    { text: "Done.", usage },
  ]);
  const parked = await runWorkflow({ ...options, model: "gpt-4o", workflow: { steps: [{ id: "a", prompt: "Go." }] } });
  expect(parked).toMatchObject({ status: "waiting", waiting: [{ reason: "quota" }] });
  expect(await resume(parked, options)).toMatchObject({ status: "passed", usage: { input_tokens: 2000 } });
  expect(requests[2].body).toEqual(requests[1].body);
  expect(readFileSync(join(options.cwd, "log"), "utf8")).toBe("x\n");
});

test("a resume does not refill the budget, unless it raises it", async () => {
  const { options, requests } = await scripted(() => ({ text: "Hi.", usage: { input_tokens: 1000 } }));
  const steps = [
    { id: "a", prompt: "1" },
    { id: "b", needs: "a", prompt: "2" },
  ];
  const failed = await runWorkflow({ ...options, workflow: { budget: { tokens: 1000 }, steps } });
  expect([(await resume(failed, options)).status, requests.length]).toEqual(["failed", 1]);
  expect((await resume(failed, options, { maxBudgetTokens: 9000 })).status).toBe("passed");
});

test("the guards that a run began with hold when it is resumed", async () => {
  const { options, requests } = await scripted(({ turn }) =>
    turn ? "Done." : { calls: [call("Bash", { command: "true" })] },
  );
  const workflow = {
    steps: [
      { id: "ok", approval: {} },
      { id: "a", needs: "ok", prompt: "Go." },
    ],
  };
  const approval = { decision: "approved" };
  const guarded = await runWorkflow({ ...options, workflow, canUseTool: () => ({ behavior: "deny" }) });
  expect(await refusalOf(resume(guarded, options, { approval }))).toContain("canUseTool");
  await resume(await runWorkflow({ ...options, workflow, env: { GATEWORK_PERMISSION_MODE: "plan" } }), options, {
    approval,
  });
  expect(requests[1].toolResults[0].content).toContain("Permission denied");
});

test("a worktree that is gone is made again, with the work and its set-up", async () => {
  const where = { ...place(), cwd: tempRepo({ ".gitignore": "deps\n" }) };
  const steps = [
    { id: "a", run: "echo work > a.txt" },
    { id: "ok", needs: "a", approval: {} },
    { id: "b", needs: "ok", run: "cat a.txt deps" },
  ];
  const parked = await runWorkflow({
    ...where,
    workflow: { workspace: { kind: "worktree", setup: "echo installed > deps" }, steps },
  });
  rmSync(parked.worktree, { recursive: true });
  expect(byId(await resume(parked, where, { approval: { decision: "approved" } })).b.text).toBe("work\ninstalled");
});

test("an approval that comes while another branch still runs is taken once the run parks", async () => {
  const where = place();
  const steps = [
    { id: "slow", run: "touch begun; until test -e go; do sleep 0.05; done" },
    { id: "ok", approval: {} },
    { id: "later", needs: "slow", approval: {} },
  ];
  const handle = startWorkflow({ ...where, workflow: { steps } });
  await vi.waitFor(async () => expect(statuses(await handle.status()).ok).toBe("waiting"), 30_000);
  const approval = { decision: "approved", step: "ok" } as const;
  await expect(resume(handle, where, { approval: { ...approval, step: "later" } })).rejects.toThrow("is not waiting");
  const dropped = resumeWorkflow(handle.id, { store: where.store, approval });
  await expect(dropped.cancel()).rejects.toThrow("is still running other steps");

  const approved = resume(handle, where, { approval });
  writeFiles(where.cwd, { go: "" });
  await handle.wait();
  expect(statuses(await approved)).toEqual({ slow: "passed", ok: "passed", later: "waiting" });
});

test("a live run is busy to a second caller, can be cancelled through the store, and then resumed", async () => {
  const where = place();
  const { store } = where;
  const handle = startWorkflow({
    ...where,
    workflow: {
      steps: [
        { id: "a", run: "test -e once || { touch once; sleep 60; }" },
        { id: "ok", needs: "a", approval: {} },
      ],
    },
  });
  await vi.waitFor(() => readFileSync(join(where.cwd, "once")), 30_000);
  await expect(resume(handle, where)).rejects.toBeInstanceOf(BusyError);
  expect((await cancelWorkflow(handle.id, { store })).status).toBe("cancelled");
  expect((await handle.wait()).status).toBe("cancelled");

  expect((await resume(handle, where)).status).toBe("waiting");
  await cancelWorkflow(handle.id.slice(0, 6), { store });
  expect(statuses(await getWorkflowRun(handle.id, { store }))).toEqual({ a: "passed", ok: "cancelled" });
  await expect(resume(handle, where, { approval: { decision: "approved" } })).rejects.toThrow("not waiting");
});
