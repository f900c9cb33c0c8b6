// A sub-workflow's steps would have other paths and conversations, and each file must stand alone to be copied.
// So these three repeat one loop, and must be changed together.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { builtinPath } from "../src/core/package.js";

/** All but how the task is put to the agent. */
function loopOf(name: string, sharedFrom: string) {
  const { inputs, sandbox, budget, steps } = parse(readFileSync(builtinPath("workflows", `${name}.yaml`), "utf8"));
  const byId = Object.fromEntries(steps.map((step: { id: string }) => [step.id, step]));
  const { prompt, needs: _, model: __, ...work } = byId.work;
  expect(prompt).toContain(sharedFrom);
  const { max_rounds, max_turns, hidden, allow_test_changes } = inputs;
  return {
    ...{ max_rounds, max_turns, hidden, allow_test_changes, sandbox, budget, work, checks: byId.checks },
    rules: prompt.slice(prompt.indexOf(sharedFrom)),
  };
}

test.each([
  ["ticket-to-pr", "You are in a fresh checkout"],
  ["dispatch", "judged in a clean checkout"],
])("%s works and checks as fix does", (name, sharedFrom) => {
  expect(loopOf(name, sharedFrom)).toEqual(loopOf("fix", sharedFrom));
});
