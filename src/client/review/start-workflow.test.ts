import { expect, test } from "vitest";
import { define, flowRig, saying } from "../../../test/support/flows.js";
import type { WorkflowResult } from "../../review/result.js";
import { resumeWorkflow } from "../workflow.js";
import { foldReview } from "./launch-review.js";
import { foldFlow } from "./start-flow.js";

const phase = (id: string, agent: string, more = {}) => ({ id, commands: [agent], ...more });
const workflow = (phases: object[], more = {}) => ({ orchestration: { phases, ...more } });
const decisions = ({ phases }: WorkflowResult) => phases.map(({ decision }) => decision).join(" ");

test("weighs its phases, renames its decision and reports a finding once", async () => {
  const { run } = await flowRig([define("command", { agents: ["a-90"] }, "check")]);
  const result = await run("workflow", {
    ...workflow([
      phase("1st", "a-90"),
      { id: "two", depends_on: ["1st"], steps: [{ command: "check" }, { agent: "b-50" }] },
    ]),
    aggregation: { score: { weights: { "1st": 3 } }, decision: { HOLD: "REVISE" } },
  });
  expect(result).toMatchObject({ score: 85, decision: "REVISE", decisionCategory: "conditional", passed: true });
  expect(result.metrics).toMatchObject({ phasesExecuted: 2, phasesPassed: 1, phasesWarned: 1, inputTokens: 33 });
  expect(result.recommendations.map(({ agent }) => agent)).toEqual(["a-90", "b-50"]);
});

test.each([
  [undefined, undefined, "blocked skipped skipped", "BLOCK"],
  ["continue", "stop", "blocked skipped passed", "BLOCK"],
  ["warn", "skip", "warned passed passed", "HOLD"],
  ["stop", "warn", "warned passed passed", "HOLD"],
  ["stop", "skip", "blocked skipped passed", "BLOCK"],
  ["continue", "abort", "blocked skipped skipped", "BLOCK"],
])("on_failure %s with on_fail %s", async (on_failure, on_fail, expected, decision) => {
  const { run } = await flowRig();
  const phases = [
    phase("a", "a-80", { gate: { threshold: 85, on_fail } }),
    phase("b", "b-90", { depends_on: ["a"] }),
    phase("c", "c-90"),
  ];
  const result = await run("workflow", workflow(phases, { on_failure, max_parallel: 1 }));
  expect([decisions(result), result.decision, result.completeness]).toEqual([expected, decision, "complete"]);
});

test("abort cancels a reviewer that is at work", async () => {
  const { run } = await flowRig();
  const result = await run("workflow", workflow([phase("a", "late-10"), phase("b", "hang")], { on_failure: "abort" }));
  expect(decisions(result)).toBe("blocked aborted");
  expect(result).toMatchObject({ decision: "BLOCK", completeness: "partial", metrics: { phasesAborted: 1 } });
});

test("stop lets a running phase finish", async () => {
  const { start, release } = await flowRig();
  const handle = await start(
    define(
      "workflow",
      workflow([phase("a", "late-10"), phase("b", "hang"), phase("c", "c-90", { depends_on: ["b"] })]),
    ),
  );
  for await (const event of handle.events()) if (event.type === "step.finished" && event.step === "flow/a") release();
  const result = (await handle.wait()) as WorkflowResult;
  expect(decisions(result)).toBe("blocked passed skipped");
  expect(result.phases[2]?.reason).toBe('It did not start, after a block in "a".');
});

test("no review that is negative, crashed, unreadable or out of time passes, gate or no gate", async () => {
  const checked = define("command", { agents: ["a-90"], preflight: { checks: [{ check: "git_clean" }] } }, "checked");
  const { run, asked } = await flowRig([checked]);
  const phases = ["leak-99", "crash", "junk", "checked"].flatMap((name) => [
    phase(name, name),
    phase(`gated-${name}`, name, { gate: { threshold: 0 } }),
  ]);
  const result = await run(
    "workflow",
    workflow([...phases, phase("slow", "hang", { timeout: 30 })], { on_failure: "continue" }),
  );
  expect(result.metrics).toMatchObject({ phasesBlocked: 9, phasesPassed: 0 });
  expect(result.phases[6]?.reason).toContain("preflight");
  expect(result.phases[8]?.reason).toContain("time limit");
  expect(asked()).not.toContain("a-90");
});

test("a crash that only warns still keeps the result from passing", async () => {
  const { run } = await flowRig();
  expect(await run("workflow", workflow([phase("a", "crash")], { on_failure: "warn" }))).toMatchObject({
    decision: "HOLD",
    passed: false,
  });
});

test("conditions read options and earlier phases, and a skipped phase holds nothing up", async () => {
  const { run, asked } = await flowRig();
  const steps = [
    { agent: "d-90", condition: "arguments.deep" },
    { agent: "e-90", condition: "NOT (arguments.deep)" },
  ];
  const phases = [
    phase("a", "a-80"),
    phase("b", "b-90", { skip_if: "{{ input.quick }}", timeout: "1m" }),
    {
      id: "c",
      steps,
      parallel: true,
      timeout: "1m",
      depends_on: ["a", "b"],
      condition: "phases.a.score < 85 && b.decision == 'skipped'",
    },
  ];
  const result = await run("workflow", workflow(phases), { options: { quick: true } });
  expect([decisions(result), result.decision, asked()]).toEqual(["passed skipped passed", "SHIP", ["a-80", "e-90"]]);
  expect(result.phases[1]?.reason).toBe("Its skip_if is true: {{ input.quick }}");
});

test("a flow that reviews nothing does not pass", async () => {
  const { run } = await flowRig();
  const result = await run("workflow", workflow([{ id: "a", steps: [{ agent: "a-80", condition: false }] }]));
  expect(result).toMatchObject({ decision: "HOLD", passed: false, degradationMarkers: [{ code: "run.empty" }] });
});

test("a workflow that is all skipped holds up a pipeline only if nothing else ran", async () => {
  const { run } = await flowRig([
    define("workflow", workflow([{ id: "a", commands: ["a-80"], condition: false }]), "idle"),
  ]);
  const idle = { id: "idle", workflows: ["idle"] };
  expect(await run("pipeline", { stages: [idle] })).toMatchObject({ decision: "WARN", passed: false });
  expect(
    await run("pipeline", { stages: [idle, { id: "sh", steps: [{ name: "ok", command: "true" }] }] }),
  ).toMatchObject({
    decision: "PASS",
    passed: true,
    warnings: [expect.stringContaining("reviewed nothing")],
  });
});

test("a gate's score does not hide the warning of a reviewer that has none", async () => {
  const { run } = await flowRig([saying("warn")]);
  const phases = [{ id: "a", commands: ["a-90", "says-warn"], gate: { threshold: 70 } }];
  expect((await run("workflow", workflow(phases))).decision).toBe("HOLD");
});

test("a reviewer that its phase's time limit stops has timed out", async () => {
  const { run, release } = await flowRig();
  const result = await run("workflow", workflow([{ id: "a", commands: ["hang"], timeout: 200 }]));
  release();
  expect(result).toMatchObject({ decision: "BLOCK", phases: [{ commands: [{ fault: { kind: "timeout" } }] }] });
});

test("a resumed run repeats no finished reviewer, whatever it decided", async () => {
  const { start, hung, release, options, asked } = await flowRig();
  const handle = await start(define("workflow", workflow([{ id: "a", commands: ["a-10", "b-90", "hang"] }])));
  await hung;
  expect(await handle.status()).toMatchObject({ passed: false, phases: [] });
  expect(await handle.cancel()).toMatchObject({ passed: false, phases: [{ decision: "aborted" }] });
  release();
  const { cwd: _, ...again } = options;
  expect((await resumeWorkflow(handle.id, again).wait()).status).toBe("failed");
  expect(await foldReview(handle.id, options, foldFlow)).toMatchObject({
    score: 67,
    decision: "BLOCK",
    completeness: "complete",
  });
  expect(asked()).toEqual(["a-10", "b-90", "hang", "hang"]);
});
