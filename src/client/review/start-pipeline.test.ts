import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { define, flowRig } from "../../../test/support/flows.js";
import { isRunning } from "../../../test/support/processes.js";
import type { PipelineResult } from "../../review/result.js";
import { runWorkflow } from "../workflow.js";

const stage = (id: string, agent: string, more = {}) => ({ id, agents: [agent], ...more });
const shell = (id: string, command: string, more = {}) => ({ id, steps: [{ name: "do it", command, ...more }] });
const statuses = ({ stages }: PipelineResult) => stages.map(({ status }) => status).join(" ");

test("runs stages of every form in order, with their arguments", async () => {
  const others = [
    define("command", { agents: ["a-90"] }, "check"),
    define(
      "workflow",
      { orchestration: { phases: [{ id: "p", commands: ["check"], condition: "arguments.on" }] } },
      "audit",
    ),
  ];
  const { run, requests } = await flowRig(others);
  const stages = [
    { id: "one", type: "command", ref: "check" },
    { id: "two", workflows: [{ ref: "audit", args: { on: "yes-please" } }] },
    {
      id: "three",
      agents: ["b-100", "c-80", { ref: "d-10", condition: "params.absent" }],
      condition: "stages.two.decision == 'SHIP'",
    },
  ];
  const result = await run("pipeline", { stages });
  expect(result).toMatchObject({ status: "complete", decision: "PASS", score: 90, passed: true });
  expect(result.stages.map(({ decision }) => decision)).toEqual(["PASS", "SHIP", "PASS"]);
  expect(requests[1]?.lastText).toContain("yes-please");
});

test.each([
  ["a-80", { threshold: 85 }, "failed skipped skipped", "FAIL"],
  ["a-80", { threshold: 85, on_failure: "skip" }, "failed skipped completed", "FAIL"],
  ["a-80", { threshold: 85, on_failure: "warn" }, "completed completed completed", "WARN"],
  ["a-80", { on_success: "skip_remaining" }, "completed skipped skipped", "PASS"],
  ["leak-99", { threshold: 10 }, "failed skipped skipped", "FAIL"],
  ["a-10", undefined, "completed completed completed", "FAIL"],
  ["crash", undefined, "failed skipped completed", "FAIL"],
])("%s at the gate %j", async (agent, gate, expected, decision) => {
  const { run } = await flowRig();
  const result = await run("pipeline", {
    stages: [stage("a", agent, { gate }), stage("b", "b-90", { depends_on: ["a"] }), stage("c", "c-90")],
  });
  expect([statuses(result), result.decision]).toEqual([expected, decision]);
});

test("more than 250 parts are refused before any runs", async () => {
  const { run, requests } = await flowRig();
  const stages = Array.from({ length: 126 }, (_, index) => shell(`s${index}`, "true"));
  await expect(run("pipeline", { stages: [stage("first", "a-100"), ...stages] })).rejects.toThrow(/250 parts/);
  expect(requests).toEqual([]);
});

test("shell steps run in the target, with retries, time limits and no key", async () => {
  const { run, target } = await flowRig();
  const steps = [
    { name: "flaky", command: 'echo x >> tries; test "$(wc -l < tries)" -eq 2', retries: 3, retry_delay: 1 },
    { name: "lint", command: "echo bad >&2; exit 3", continue_on_error: true },
    { name: "where", command: `echo "$PWD $ARGUMENTS $OPENAI_API_KEY" '\${{ x'` },
  ];
  const stages = [
    { id: "a", steps },
    {
      id: "b",
      condition: "stages.a.steps['lint'].exitCode == 3",
      steps: [
        { name: "slow", command: "sleep 60", timeout: 30 },
        { name: "next", command: "touch next" },
      ],
    },
    { ...shell("c", "touch next"), depends_on: ["b"] },
  ];
  const result = await run(
    "pipeline",
    { stages },
    {},
    { env: { PATH: process.env.PATH, OPENAI_API_KEY: "dummy-key-1234" } },
  );
  expect(result.stages[0]?.steps).toMatchObject([
    { passed: true, exitCode: 0 },
    { passed: false, exitCode: 3, output: expect.stringContaining("bad") },
    { output: `${target} ${target}  \${{ x` },
  ]);
  expect(result).toMatchObject({ status: "failed", score: null, passed: false });
  expect([statuses(result), result.stages[0]?.decision]).toEqual(["completed failed skipped", "WARN"]);
  expect(result.stages[1]?.reason).toContain("time limit");
  expect(existsSync(join(target, "next"))).toBe(false);
});

test("shell steps from a registry need the operator's leave", async () => {
  const { start } = await flowRig();
  const remote = { ...define("pipeline", { stages: [shell("a", "true")] }), source: "http" } as const;
  await expect(start(remote)).rejects.toThrow("name bash in allowedTools");
  expect((await (await start(remote, {}, { reviewers: { allowedTools: ["bash"] } })).wait()).passed).toBe(true);
});

test("shows how far it is, and cancel ends the command that is running", async () => {
  const { start, target, asked } = await flowRig();
  const handle = await start(
    define("pipeline", { stages: [stage("a", "a-90"), shell("b", "echo $$ > pid; sleep 60"), stage("c", "c-90")] }),
  );
  const pid = await vi.waitUntil(
    () => existsSync(join(target, "pid")) && Number(readFileSync(join(target, "pid"), "utf8")),
    20_000,
  );
  expect(await handle.status()).toMatchObject({
    status: "running",
    passed: false,
    stages: [{ status: "completed" }, { status: "running" }],
  });
  expect(await handle.cancel()).toMatchObject({ status: "cancelled", decision: "CANCELLED", passed: false });
  expect([isRunning(pid), asked()]).toEqual([false, ["a-90"]]);
});

test("a workflow file cannot use the actions of a review", async () => {
  const { options } = await flowRig();
  const report = await runWorkflow({ ...options, workflow: { steps: [{ id: "a", uses: "review.verdict" }] } });
  expect(report.errors.join()).toContain("only for the runs that a review starts");
});
