import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ApplicationFailure } from "@temporalio/activity";
import { NativeConnection, Worker } from "@temporalio/worker";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { awaitParking } from "../../src/client/runs/await-parking.js";
import { startWorker } from "../../src/client/worker.js";
import { INTERRUPTED, MAX_ATTEMPTS, workflowIdOf } from "../../src/cluster/protocol.js";
import { workflowBundle } from "../../src/cluster/workflow-bundle.js";
import { cancelWorkflow, getWorkflowRun, resumeWorkflow, runWorkflow, startWorkflow } from "../../src/index.js";
import { sharedStore } from "../../src/store/shared-store.js";
import { attested } from "../support/attested.js";
import { runCli, startCli } from "../support/cli.js";
import { tempDir, tempRepo, writeFiles } from "../support/files.js";
import { byId, noting, statuses } from "../support/runs.js";
import { call, scripted } from "../support/scripted.js";
import { placeIn } from "../support/store-fixtures.js";
import { temporalForFile } from "../support/temporal.js";

const temporal = temporalForFile();
const PATIENTLY = { timeout: 120_000, interval: 50 };

const keyOf = (id: string) => ({ namespace: "default", id });
const workflowOf = (id: string, runId?: string) => temporal().client.workflow.getHandle(workflowIdOf(keyOf(id)), runId);
const note = (id: string, extra = {}) => ({ id, uses: "note", ...extra });

function latch() {
  let resolve = () => {};
  const promise = new Promise<void>((done) => (resolve = done));
  return { promise, resolve };
}

/** A queue, a store and a folder. `options` are for the runs and for each worker that `hire` starts. */
function cluster(options = {}, settings = {}) {
  const [queue, home] = [randomUUID(), tempDir()];
  const env = {
    GATEWORK_TEMPORAL_ADDRESS: temporal().address,
    GATEWORK_TEMPORAL_TASK_QUEUE: queue,
    GATEWORK_HOME: home,
    ...settings,
  };
  const shared = { ...options, env, store: { dir: home } };
  const hire = async (own = {}) => {
    const worker = await startWorker({ ...shared, ...own, env: { ...env, ...own.env } });
    onTestFinished(() => worker.stop({ drainMs: 0 }));
    return worker;
  };
  const reaches = (id: string, status: string) =>
    vi.waitFor(async () => {
      const report = await getWorkflowRun(id, { env });
      expect(report.status).toBe(status);
      return report;
    }, PATIENTLY);
  return { queue, home, env, hire, reaches, at: { cwd: tempDir(), ...shared } };
}

/** A runner whose calls for the paths in `held` go on until they are stopped, the first time. */
function holding(...held: string[]) {
  const stopped: string[] = [];
  const { paths, runners } = noting(async (_, { path, signal }) => {
    if (!held.includes(path) || paths.indexOf(path) !== paths.lastIndexOf(path)) return {};
    if (!signal.aborted) await once(signal, "abort");
    stopped.push(path);
    throw new Error("Stopped.");
  });
  return {
    paths,
    runners,
    stopped,
    begun: () => vi.waitUntil(() => held.every((at) => paths.includes(at)), PATIENTLY),
  };
}

/** Those of a run that has had one workflow, oldest first, once it has closed. */
async function historiesOf(id: string) {
  await workflowOf(id).result();
  const all = [];
  for (let runId: string | undefined = ""; runId !== undefined; ) {
    all.unshift(await workflowOf(id, runId || undefined).fetchHistory());
    runId = all[0].events[0].workflowExecutionStartedEventAttributes.continuedExecutionRunId || undefined;
  }
  return all;
}

/** Every string and payload in it. */
function textOf(value: unknown): string {
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  return typeof value === "object" && value ? Object.values(value).map(textOf).join("\n") : String(value);
}

async function replay(home: string, histories) {
  const options = { workflowBundle: await workflowBundle(home) };
  const errors = [];
  const named = histories.map((history, at) => ({ workflowId: String(at), history }));
  for await (const { error } of Worker.runReplayHistories(options, named)) errors.push(error?.name);
  return errors;
}

describe("approvals", () => {
  const asking = (approval = {}) => ({ steps: [note("work"), { id: "ask", needs: "work", approval }] });

  test("Gatework's own goes to the workflow that waited, as a signal", async () => {
    const { at, hire, env } = cluster({ runners: noting().runners });
    await hire();
    const { id } = await runWorkflow({ ...at, workflow: asking() });
    const waiting = await workflowOf(id).describe();
    expect(waiting.status.name).toBe("RUNNING");
    expect((await runCli(["approve", id], { cwd: at.cwd, env })).code).toBe(0);
    expect(await workflowOf(id, waiting.runId).result()).toBe("passed");
  });

  test("a signal decides, unless it is early, malformed or for another step", async () => {
    const early = latch();
    const { runners, paths } = noting((_, { feedback }) => early.promise.then(() => ({ text: feedback ?? "" })));
    const { at, hire, reaches } = cluster({ runners });
    const lines: string[] = [];
    await hire({ log: (line) => lines.push(line) });
    const steps = [note("work"), { id: "ask", needs: "work", approval: {}, on_fail: { back_to: "work" } }];
    const handle = startWorkflow({ ...at, workflow: { steps } });
    const signal = (name: string, ...value: unknown[]) => workflowOf(handle.id).signal(name, ...value);
    await vi.waitUntil(() => paths.length > 0, PATIENTLY);
    await signal("approve", { by: "early" });
    early.resolve();
    expect((await handle.wait()).status).toBe("waiting");

    for (const wrong of ["other", { step: 1 }, { stpe: "other" }, []]) await signal("approve", wrong);
    await signal("proceed");
    await signal("approve", { step: "other" });
    await vi.waitFor(() => expect(lines).toEqual([expect.stringContaining('"other" is not waiting')]), PATIENTLY);
    await signal("reject", { comment: "Shorter.", by: "lead" });
    await vi.waitFor(
      async () => expect((await reaches(handle.id, "waiting")).waiting[0].step).toBe("ask@2"),
      PATIENTLY,
    );
    await signal("approve");
    const report = await reaches(handle.id, "passed");
    expect(byId(report).work.text).toContain("Shorter.");
    expect(attested(report.proof).approvals).toMatchObject([
      { decision: "rejected", by: "lead" },
      { decision: "approved", by: "signal" },
    ]);
  });

  test("Temporal's timer rejects one, with no server or command alive", async () => {
    const { at, hire, env, reaches } = cluster();
    await hire();
    writeFiles(at.cwd, { "w.yaml": "steps: [{ id: ask, approval: { timeout: 2s } }]" });
    const { id } = (await runCli(["run", "w.yaml", "--json"], { cwd: at.cwd, env })).json();
    expect((await reaches(id, "failed")).errors).toEqual([expect.stringContaining("Nobody approved it in time")]);
  });

  test("Temporal's own cancel ends a run that waits for one", async () => {
    const { at, hire, reaches } = cluster({ runners: noting().runners });
    await hire();
    const { id } = await runWorkflow({ ...at, workflow: asking() });
    await workflowOf(id).cancel();
    expect(statuses(await reaches(id, "cancelled"))).toEqual({ work: "passed", ask: "cancelled" });
  });
});

describe("runs_on", () => {
  test("routes a step, its items, a sub-workflow's steps, and a gate with its baseline and its second look", async () => {
    const { at, hire, queue } = cluster();
    const [gpu, log] = [randomUUID(), join(tempDir(), "log")];
    await Promise.all([hire({ env: { WHO: "plain" } }), hire({ queues: [gpu], env: { WHO: "gpu" } })]);
    const who = { run: "echo $WHO" };
    const sub = {
      steps: [
        { id: "inherits", ...who },
        { id: "own", needs: "inherits", runs_on: queue, run: "echo ${{ steps.inherits.text }} $WHO" },
      ],
    };
    const cwd = tempRepo({ "sub.yaml": JSON.stringify({ ...sub, outputs: { both: "${{ steps.own.text }}" } }) });
    const steps = [
      { id: "plain", run: "touch a; echo $WHO" },
      { id: "each", for_each: [1, 2], runs_on: gpu, ...who },
      { id: "sub", uses: "sub.yaml", runs_on: gpu },
      { id: "gate", needs: "plain", runs_on: gpu, gate: { run: `echo $WHO $(ls) >> '${log}'` } },
      { id: "later", needs: "gate", run: "touch b" },
    ];
    const report = await runWorkflow({ ...at, cwd, workflow: { steps } });
    expect(report).toMatchObject({ status: "passed", proof_status: "passed" });
    expect(byId(report)).toMatchObject({
      plain: { text: "plain" },
      each: { text: "gpu\ngpu" },
      sub: { data: { both: "gpu plain" } },
    });
    expect(readFileSync(log, "utf8")).toBe("gpu sub.yaml\ngpu a sub.yaml\ngpu a b sub.yaml\n");
  });

  test("a step whose queue has no worker is warned of, and is stopped by an abort or a cancel", async () => {
    const { runners, begun } = holding("here");
    const { at, hire } = cluster({ runners });
    await hire();
    const lost = note("lost", { runs_on: "nobody" });
    const bad = { id: "bad", run: "false", on_failure: "abort" };
    const aborted = await runWorkflow({ ...at, workflow: { steps: [lost, bad] } });
    expect([aborted.status, statuses(aborted)]).toEqual(["failed", { lost: "cancelled", bad: "failed" }]);

    const handle = startWorkflow({ ...at, workflow: { steps: [lost, note("here")] } });
    for await (const event of handle.events()) if (event.message?.includes("gatework worker --queue nobody")) break;
    await begun();
    expect(statuses(await handle.cancel())).toEqual({ lost: "cancelled", here: "cancelled" });
  });
});

describe("stopping", () => {
  const workflow = { steps: [note("first"), note("slow", { needs: "first" }), note("last", { needs: "slow" })] };

  test.each([
    ["the command, in another process", (id, { at, env }) => runCli(["cancel", id], { cwd: at.cwd, env })],
    ["Temporal's own cancel", (id) => workflowOf(id).cancel()],
    ["a bare signal", (id) => workflowOf(id).signal("cancel")],
  ])("%s stops the step, and a resume repeats no other", async (_, cancel) => {
    const { runners, paths, stopped, begun } = holding("slow");
    const own = cluster({ runners });
    await own.hire();
    const handle = startWorkflow({ ...own.at, workflow });
    await begun();
    await cancel(handle.id, own);
    const report = await handle.wait();
    expect([report.status, stopped]).toEqual(["cancelled", ["slow"]]);
    expect(statuses(report)).toEqual({ first: "passed", slow: "cancelled", last: "cancelled" });
    expect((await resumeWorkflow(handle.id, { env: own.env, runners }).wait()).status).toBe("passed");
    expect(paths).toEqual(["first", "slow", "slow", "last"]);
  });

  test("a run can be cancelled while another's steps fill the worker", async () => {
    const { runners, begun, stopped } = holding("slow");
    const { at, hire, env } = cluster({ runners });
    await hire({ maxSteps: 1 });
    const hog = startWorkflow({ ...at, workflow });
    await begun();
    const behind = startWorkflow({ ...at, workflow });
    await vi.waitFor(() => workflowOf(behind.id).describe(), PATIENTLY);
    expect([(await cancelWorkflow(behind.id, { env })).status, stopped]).toEqual(["cancelled", []]);
    await Promise.all([behind.wait(), hog.cancel()]);
  });

  test("a terminated workflow is resumed at once, in mid-conversation, though its worker is paused", async () => {
    const asked = latch();
    const model = await scripted(({ turn }) => {
      if (turn === 0) return { calls: [call("Bash", { command: "echo x >> log" })] };
      return model.requests.length > 2 ? "Done." : new Promise(() => asked.resolve());
    });
    const { at, hire, env } = cluster(model.options);
    const { child } = startCli(["worker"], { cwd: at.cwd, env: { ...model.env, ...env } });
    const handle = startWorkflow({ ...at, workflow: { steps: [{ id: "a", prompt: "Go." }] } });
    await asked.promise;
    child.kill("SIGSTOP");
    await workflowOf(handle.id).terminate();
    // On the old queue, tasks would be lost for a while to the paused worker's open polls.
    const anew = { env: { ...env, GATEWORK_TEMPORAL_TASK_QUEUE: randomUUID() } };
    await hire(anew);
    expect(await resumeWorkflow(handle.id, anew).wait()).toMatchObject({ status: "passed", errors: [] });
    expect([model.requests.map(({ turn }) => turn), readFileSync(join(at.cwd, "log"), "utf8")]).toEqual([
      [0, 1, 1],
      "x\n",
    ]);
    await handle.wait().catch(() => {});
  });

  test("an approval does not wait for a run whose workflow is terminated to park", async () => {
    const { runners, begun } = holding("slow");
    const { at, hire, env } = cluster({ runners });
    await hire();
    const steps = [note("slow"), { id: "ok", approval: { message: "Go on?" } }];
    const handle = startWorkflow({ ...at, workflow: { steps } });
    await begun();
    await vi.waitUntil(async () => statuses(await handle.status()).ok === "waiting", PATIENTLY);
    const onWait = () => void workflowOf(handle.id).terminate();
    const decision = await awaitParking(handle.id, { decision: "approved" }, { env, onWait });
    expect(decision).toEqual({ decision: "approved", step: "ok" });
    await handle.wait().catch(() => {});
  });

  test("a worker that stops gives its step back, with no wait for a heartbeat to be missed", async () => {
    const { runners, paths, begun } = holding("slow");
    const { at, hire } = cluster({ runners });
    const leaving = await hire();
    const handle = startWorkflow({ ...at, workflow });
    await begun();
    await hire();
    await leaving.stop({ drainMs: 0 });
    expect([(await handle.wait()).status, paths]).toEqual(["passed", ["first", "slow", "slow", "last"]]);
    const [{ events }] = await historiesOf(handle.id);
    expect(events.flatMap((event) => event.activityTaskStartedEventAttributes?.lastFailure ?? [])).toMatchObject([
      { message: "Its worker was stopped." },
    ]);
  });

  test.each([
    ["a fault fails it", "Fault", "failed"],
    ["an outage or a stopping worker does not", INTERRUPTED, "passed"],
  ])("when a step has had all of its tries, %s", async (_, type, status) => {
    const { at, hire } = cluster({ runners: noting().runners });
    const taskQueue = randomUUID();
    await hire();
    let tries = 0;
    const perform = async () => {
      tries++;
      throw ApplicationFailure.create({ type, message: "No.", nextRetryDelay: 1 });
    };
    const connection = await NativeConnection.connect({ address: temporal().address });
    const broken = await Worker.create({ connection, taskQueue, activities: { perform } });
    const handle = startWorkflow({ ...at, workflow: { steps: [note("a", { runs_on: taskQueue })] } });
    await broken.runUntil(vi.waitUntil(() => tries >= MAX_ATTEMPTS, PATIENTLY)).finally(() => connection.close());
    await hire({ queues: [taskQueue] });
    expect((await handle.wait()).status).toBe(status);
  });

  test("a run that the workers' store lacks fails its workflow, which says why", async () => {
    const { at, hire } = cluster({ runners: noting().runners });
    await hire({ store: { dir: tempDir() } });
    const handle = startWorkflow({ ...at, workflow });
    await vi.waitFor(() => workflowOf(handle.id).describe(), PATIENTLY);
    const failure = await workflowOf(handle.id)
      .result()
      .catch((error) => error);
    expect(failure.cause.cause.message).toContain("the same GATEWORK_DATABASE_URL");
    await handle.wait().catch(() => {});
  });

  test("a run that is removed while it waits ends its workflow", async () => {
    const { at, hire, home } = cluster();
    await hire();
    const { id } = await runWorkflow({ ...at, workflow: { steps: [{ id: "ask", approval: {} }] } });
    await (await sharedStore(placeIn(home))).remove(keyOf(id));
    await workflowOf(id).cancel();
    expect(await workflowOf(id).result()).toBe("waiting");
  });
});

describe("budgets", () => {
  test.each([
    ["a step", {}],
    ["the set-up", { setup: "sleep 600" }],
  ])("the time limit stops %s, and no step starts after it", async (_, workspace) => {
    const { runners, paths } = holding("slow");
    const { at, hire } = cluster({ runners });
    await hire();
    const steps = [note("slow"), note("next", { needs: "slow" })];
    const report = await runWorkflow({ ...at, workflow: { budget: { time: "2s" }, workspace, steps } });
    expect([report.status, report.errors]).toEqual(["failed", ["The run was stopped at its time limit of 2s."]]);
    expect(paths).not.toContain(workspace.setup ? "slow" : "next");
  });

  test.each([{ tokens: 6000 }, { usd: 0.006 }])(
    "%j holds for agents on two workers as on one machine",
    async (budget) => {
      async function spend(isCluster: boolean) {
        // `b` spends nothing until `a` has ended, by when it has long since read the budget once.
        let id = "";
        const both = latch();
        const model = await scripted(async ({ system, turn }) => {
          if (system === "b") both.resolve();
          await both.promise;
          if (system === "b")
            await vi.waitUntil(async () => (await getWorkflowRun(id, { store })).steps.length > 0, PATIENTLY);
          const usage = { input_tokens: 1000, output_tokens: 0 };
          return system === "a" && turn === 2
            ? { text: "Done.", usage }
            : { calls: [call("Glob", { pattern: `${turn}` })], usage };
        });
        const options = { ...model.options, model: "claude-haiku-4-5" };
        const [{ at, hire }, other] = [cluster(options), randomUUID()];
        const { store } = at;
        if (isCluster) await Promise.all([hire(), hire({ queues: [other] })]);
        const steps = [
          { id: "a", prompt: "Go.", system_prompt: "a" },
          { id: "b", prompt: "Go.", system_prompt: "b", runs_on: other },
        ];
        const handle = startWorkflow({ ...at, env: isCluster ? at.env : {}, workflow: { budget, steps } });
        id = handle.id;
        const { status, errors, usage, total_cost_usd } = await handle.wait();
        return { status, errors, usage, total_cost_usd, calls: model.requests.length };
      }
      const local = await spend(false);
      expect(local).toMatchObject({ status: "failed", errors: [expect.stringContaining("used up")], calls: 6 });
      expect(await spend(true)).toEqual(local);
    },
  );
});

describe("a worker that lacks", () => {
  test.each([
    ["a key", { apiKey: undefined }, "ANTHROPIC_API_KEY"],
    ["the run's guard", { canUseTool: undefined }, "canUseTool. Give them to startWorker() too"],
  ])("%s fails the run before any spend, or the step if it was routed there", async (_, lack, message) => {
    const { options, requests } = await scripted(() => "Done.");
    const { at, hire } = cluster({ ...options, canUseTool: () => ({ behavior: "deny" }) });
    const poor = randomUUID();
    await Promise.all([hire(), hire({ ...lack, queues: [poor], env: { GATEWORK_TEMPORAL_TASK_QUEUE: poor } })]);
    const steps = (extra = {}) => [
      { id: "first", run: "echo x >> ran" },
      { id: "a", needs: "first", prompt: "Go.", on_fail: { back_to: "first" }, ...extra },
    ];
    const failed = { status: "failed", errors: [expect.stringContaining(message)] };
    const env = { ...at.env, GATEWORK_TEMPORAL_TASK_QUEUE: poor };
    expect(await runWorkflow({ ...at, env, workflow: { steps: steps() } })).toMatchObject(failed);
    expect(existsSync(join(at.cwd, "ran"))).toBe(false);

    const routed = await runWorkflow({ ...at, workflow: { steps: steps({ runs_on: poor }) } });
    expect([routed, readFileSync(join(at.cwd, "ran"), "utf8"), requests]).toMatchObject([failed, "x\n", []]);
    expect(textOf(await historiesOf(routed.id))).not.toContain(message);
  });

  test("what a gate needs leaves that gate in the proof, though the workflow only warns of it", async () => {
    const { at, hire } = cluster({ canUseTool: () => ({ behavior: "deny" }) });
    const poor = randomUUID();
    await Promise.all([hire(), hire({ canUseTool: undefined, queues: [poor] })]);
    const steps = [
      { id: "easy", gate: { run: "true" } },
      { id: "hard", gate: { run: "false" }, runs_on: poor, on_failure: "warn" },
    ];
    const report = await runWorkflow({ ...at, cwd: tempRepo({ a: "" }), workflow: { steps } });
    expect(report.proof_status).not.toBe("passed");
    expect(attested(report.proof).gates).toContainEqual(expect.objectContaining({ id: "hard", status: "failed" }));
  });
});

describe("the history", () => {
  test("has no key, input, prompt, output, comment or error, and stays small beside a 3 MB output", async () => {
    const { options } = await scripted(["private-reply"]);
    const { at, hire, env } = cluster({ ...options, apiKey: "private-key-0123456789" }, { OWN: "private-variable" });
    await hire();
    const steps = [
      { id: "big", run: "head -c 3000000 /dev/zero | tr '\\0' x; echo $OWN" },
      { id: "size", needs: "big", run: "true", if: "size(steps.big.text) > 0" },
      { id: "each", for_each: ["private-item"], prompt: "private-prompt ${{ inputs.word }}" },
      { id: "bad", run: "echo private-error >&2; exit 1", on_failure: "warn" },
      { id: "ask", needs: ["size", "each", "bad"], approval: "private-question" },
    ];
    const workflow = { name: "private-name", inputs: { word: {} }, steps };
    const { id } = await runWorkflow({
      ...at,
      workflow,
      inputs: { word: "private-input" },
      message: "private-message",
    });
    const approval = { decision: "rejected", comment: "private-comment" } as const;
    const report = await resumeWorkflow(id, { env, approval }).wait();
    expect([report.errors, byId(report).each.text]).toEqual([
      [expect.stringContaining("private-comment")],
      "private-reply",
    ]);
    expect(byId(report).big.text.length).toBeGreaterThan(3_000_000);

    const text = textOf(await historiesOf(id));
    expect(text).toContain('{"path":"each[0]","status":"passed"}');
    expect(text).not.toMatch(/private-|xxxx|exited with/);
    expect(text).not.toContain(at.cwd);
    expect(text.length).toBeLessThan(100_000);
  });

  const SHORT = { GATEWORK_TEMPORAL_MAX_EVENTS: "30" };

  test("starts anew when it is long, through loops, retries and failures, and each part replays", async () => {
    const outcomeOn = async (isCluster: boolean) => {
      const { runners, paths } = noting((_, { path }) =>
        ["check", "each@2[3]", "soft", "hard"].includes(path) ? Promise.reject(new Error("No.")) : {},
      );
      const { at, hire, home } = cluster({ runners }, SHORT);
      if (isCluster) await hire();
      const steps = [
        note("each", { for_each: [1, 2, 3, 4, 5, 6], max_parallel: 3, retries: 1 }),
        note("check", { needs: "each", on_fail: { back_to: "each" } }),
        note("soft", { needs: "check", on_failure: "warn" }),
        note("hard", { needs: "soft", on_failure: "stop" }),
        note("never", { needs: "hard" }),
      ];
      const report = await runWorkflow({ ...at, env: isCluster ? at.env : {}, workflow: { steps } });
      return { id: report.id, home, outcome: [report.status, report.errors, statuses(report), paths.sort()] };
    };
    const { id, home, outcome } = await outcomeOn(true);
    expect(outcome).toEqual((await outcomeOn(false)).outcome);
    const histories = await historiesOf(id);
    expect(histories.length).toBeGreaterThan(2);
    expect(Math.max(...histories.map(({ events }) => events.length))).toBeLessThan(70);
    expect(await replay(home, histories)).toEqual(histories.map(() => undefined));

    const { events } = histories[1];
    events.findLast(
      (event) => event.activityTaskScheduledEventAttributes,
    ).activityTaskScheduledEventAttributes.activityType.name = "other";
    expect(await replay(home, [{ events }])).toEqual(["DeterminismViolationError"]);
  });

  test.each([
    ["a cancel", {}, "cancelled", []],
    ["the time limit", { time: "4s" }, "failed", ["The run was stopped at its time limit of 4s."]],
  ])("%s holds when it comes while the history is full", async (_, budget, status, errors) => {
    const { runners, paths } = holding("slow");
    const { at, hire, home } = cluster({ runners }, SHORT);
    await hire();
    const steps = [note("slow"), note("each", { for_each: Array(20).fill(0), max_parallel: 1 })];
    const handle = startWorkflow({ ...at, workflow: { budget, steps } });
    if (!budget.time) {
      await vi.waitUntil(async () => {
        const now = await workflowOf(handle.id)
          .describe()
          .catch(() => undefined);
        return now && now.historyLength >= 30 && now.raw.pendingActivities.length === 1 && !now.raw.pendingWorkflowTask;
      }, PATIENTLY);
      await workflowOf(handle.id).cancel();
    }
    expect(await handle.wait()).toMatchObject({ status, errors });
    expect([new Set(paths).size, paths.length < 10]).toEqual([paths.length, true]);
    const histories = await historiesOf(handle.id);
    if (!budget.time) expect(histories.length).toBeGreaterThan(1);
    expect(await replay(home, histories)).toEqual(histories.map(() => undefined));
  });
});
