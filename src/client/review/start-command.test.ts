import { describe, expect, test } from "vitest";
import { flowRig, saying } from "../../../test/support/flows.js";
import { formatReview } from "../../review/formats/format.js";
import { readResult } from "../../review/tracking/read-result.js";

describe("several reviewers", () => {
  test.each([
    [{}, 65, "WARN"],
    [{ method: "weighted_average", weights: { "a-90": 4 } }, 80, "PASS"],
    [{ method: "min" }, 40, "FAIL"],
    [{ method: "max" }, 90, "PASS"],
    [{ method: "sum" }, 130, "PASS"],
  ])("aggregated by %j", async (aggregation, score, decision) => {
    const { run, asked } = await flowRig();
    const result = await run("command", { agents: ["a-90", "b-40"], aggregation });
    expect(result).toMatchObject({ score, decision, passed: decision !== "FAIL", completeness: "complete" });
    expect(result.metrics).toMatchObject({ inputTokens: 22, outputTokens: 12 });
    expect(asked()).toEqual(["a-90", "b-40"]);
  });

  test("a sum is shown out of its own maximum, and is tracked out of 100", async () => {
    const { run } = await flowRig();
    const result = await run("command", { agents: ["a-90", "b-40"], aggregation: { method: "sum" } });
    expect(formatReview("table", result)).toContain("score 130/200");
    expect(readResult(result)).toMatchObject({ score: 65 });
  });

  test("an automatic failure is not averaged away", async () => {
    const { run } = await flowRig();
    expect(await run("command", { invokes: { agents: ["a-100", "leak-90"] } })).toMatchObject({
      score: 95,
      decision: "FAIL",
    });
  });

  test("failures do not add up to a pass", async () => {
    const { run } = await flowRig();
    const result = await run("command", { agents: ["a-40", "b-40"], aggregation: { method: "sum" } });
    expect(result).toMatchObject({ score: 80, decision: "FAIL", passed: false });
  });

  test("a word that nobody knows fails the command", async () => {
    const { run } = await flowRig([saying("error")]);
    expect(await run("command", { agents: ["a-90", "says-error"] })).toMatchObject({ decision: "FAIL", passed: false });
  });

  test("one that crashes is a critical finding, and the result does not pass", async () => {
    const { run } = await flowRig();
    const result = await run("command", { agents: ["crash", "a-90"] });
    expect(result).toMatchObject({ score: 90, decision: "WARN", passed: false, completeness: "failed" });
    expect(result.recommendations[0]).toMatchObject({ agent: "crash", priority: "critical" });
  });

  test("if all crash, it is an error", async () => {
    const { run } = await flowRig();
    await expect(run("command", { agents: ["crash", "crash-too"] })).rejects.toMatchObject({ name: "ExecutionError" });
  });

  test("they run side by side only with sequential: false", async () => {
    const { run, hung, release } = await flowRig();
    void hung.then(release);
    const result = await run("command", { agents: ["late-80", "hang"], execution: { sequential: false } });
    expect(result.score).toBe(90);
  });
});

test("a lone reviewer decides by the command's threshold, which the caller's outranks", async () => {
  const { run } = await flowRig();
  const command = { invokes: { agent: "a-80" }, execution: { thresholds: { warn: 82 } }, overrides: { threshold: 85 } };
  expect((await run("command", command)).decision).toBe("FAIL");
  expect(await run("command", command, { thresholds: { pass: 60 } })).toMatchObject({
    decision: "PASS",
    thresholds: { pass: 60 },
  });
  expect((await run("command", command, { thresholds: { warn: 90 } })).thresholds).toEqual({ pass: 90, warn: 90 });
});

test("text that looks like an expression reaches the model as it is", async () => {
  const { run, requests } = await flowRig();
  await run(
    "command",
    { agents: ["a-80"], overrides: { prompt: "Mind ${{ env.HOME }}." } },
    { prompt: "And ${{ this", options: { "${{ k": "${{ v" } },
  );
  expect(requests[0]?.lastText).toContain("Mind ${{ env.HOME }}.\n\nAnd ${{ this");
});

test("the model is the caller's, the operator's or the command's, among those allowed", async () => {
  const { run, requests } = await flowRig();
  const command = {
    agents: ["a-80"],
    execution: { model: { default: "claude-one", allowed: ["claude-one", "claude-two"] } },
  };
  await expect(run("command", command, { model: "claude-three" })).rejects.toThrow(
    "Choose from: claude-one, claude-two",
  );
  await run("command", command, { model: "claude-two" });
  await run("command", command, {}, { model: "claude-two" });
  await run("command", command, {}, { model: "claude-three" });
  await run("command", command, {}, { model: undefined });
  expect(requests.map(({ model }) => model)).toEqual(["claude-two", "claude-two", "claude-one", "claude-one"]);
});

test("an unknown reviewer, a missing target or a failed check stops it before any spend", async () => {
  const { run, requests, target } = await flowRig();
  await expect(run("command", { agents: ["a-80", "missing"] })).rejects.toThrow("no such definition");
  await expect(run("command", { agents: ["a-80"] }, { target: `${target}/no` })).rejects.toMatchObject({
    name: "ConfigurationError",
  });
  const checks = [{ check: "file_exists", path: "b.js", message: "Build first." }];
  await expect(run("command", { agents: ["a-80"], preflight: { checks } })).rejects.toMatchObject({
    name: "PreflightError",
    check: "file_exists",
    message: "A preflight check of flow failed: b.js does not exist. Build first.",
  });
  expect(requests).toHaveLength(0);
});

test("a check may warn or be passed over, and sees that a key is set", async () => {
  const { run } = await flowRig();
  const checks = [
    { check: "env_var", var: "OPENAI_API_KEY" },
    { check: "env_var", name: "toString", on_fail: "warn" },
    { check: "path_exists", path: "no", on_fail: "skip" },
  ];
  const result = await run(
    "command",
    { agents: ["a-80"], preflight: { checks } },
    {},
    { env: { OPENAI_API_KEY: "dummy-key-1234" } },
  );
  expect(result).toMatchObject({ passed: true, warnings: [expect.stringContaining("toString is not set")] });
});
