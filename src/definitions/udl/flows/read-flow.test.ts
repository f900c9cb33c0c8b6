import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { define } from "../../../../test/support/flows.js";
import { STARTER_DEFINITIONS_DIR } from "../../../review/constants.js";
import { readDefinition } from "../read-definition.js";

const command = (more: object) => () => define("command", { agents: ["a"], ...more });
const check = (written: object) => command({ preflight: { checks: [written] } });
const workflow =
  (phase: object, more = {}) =>
  () =>
    define("workflow", {
      orchestration: {
        phases: [
          { id: "one", commands: ["a"], ...phase },
          { id: "two", commands: ["a"] },
        ],
      },
      ...more,
    });
const pipeline =
  (stage: object, more = {}) =>
  () =>
    define("pipeline", {
      stages: [
        { id: "one", agents: ["a"], ...stage },
        { id: "two", agents: ["a"] },
      ],
      ...more,
    });
const shell = (step: object, more = {}) =>
  pipeline({ agents: undefined, steps: [{ name: "a", command: "true", ...step }], ...more });

test.each([
  ['exactly one of "invokes.agent"', command({ invokes: { agent: "b" } })],
  ['"b" has a weight', command({ aggregation: { weights: { b: 2 } } })],
  ['"default" must be one of', command({ execution: { model: { default: "a", allowed: ["b"] } } })],
  ['"warn" must not be above', command({ execution: { thresholds: { pass: 50, warn: 60 } } })],
  ["milliseconds", command({ execution: { timeout: "soon" } })],
  ['needs "path"', command({ execution: { preflight: [{ check: "file_exists" }] } })],
  ['"expect_empty" applies only', check({ check: "git_clean", expect_empty: true })],
  ['"npm" is not among', check({ check: "command", command: "npm test" })],
  ["stays inside the target", check({ check: "path_exists", path: "$ARGUMENTS/../x" })],
  ['Did you mean "two"', workflow({ depends_on: ["twoo"] })],
  ["one → one", workflow({ depends_on: ["one"] })],
  ["two phases have the id", workflow({ id: "two" })],
  ['Did you mean "threshold"', workflow({ gate: { treshold: 90 } })],
  ['exactly one of "steps" and "commands"', workflow({ commands: undefined })],
  ['exactly one of "command" and "agent"', workflow({ commands: undefined, steps: [{}] })],
  ['"condition" cannot be read', workflow({ condition: "context.typescript" })],
  ["that this one depends on", workflow({ skip_if: "two.score > 1" })],
  ["A rule belongs in a gate", workflow({}, { aggregation: { decision: { SHIP: "score >= 90" } } })],
  ["already means something", workflow({}, { aggregation: { decision: { BLOCK: "PASS" } } })],
  ['"approval" is not supported', pipeline({ approval: { required: true } })],
  ['stage "one" needs exactly one of', pipeline({ agents: undefined })],
  ['"agents" is empty', pipeline({ agents: [] })],
  ['"ref" needs "type', pipeline({ agents: undefined, ref: "a" })],
  ["does not come before it", pipeline({ depends_on: ["two"] })],
  ['"working_dir" is not supported', shell({ working_dir: "x" })],
  ["is not filled in", shell({ command: "rm {{ params.x }}" })],
])("refuses with a line: %s", (message, read) => {
  expect(read).toThrow(message);
  expect(read).toThrow(/^flow\.yaml:\d+: /);
});

test.each([
  ["iteration", command({ iteration: { max: 3 } })],
  ["aggregation.weights", command({ aggregation: { weights: { a: 2 } } })],
  ["colour", command({ colour: "red" })],
  ["orchestration.phases.barrier", workflow({ barrier: true })],
  ["triggers", pipeline({}, { triggers: [] })],
  ["stages.gate.threshold", shell({}, { gate: { threshold: 100 } })],
  ["stages.args", shell({}, { args: {} })],
])("warns of %s", (field, read) => {
  expect(read().warnings).toEqual([expect.stringMatching(new RegExp(`^flow\\.yaml:\\d+: .*"${field}"`))]);
});

test("lists each reference once", () => {
  expect(workflow({})().references).toEqual([{ ref: "a", types: ["command", "agent"] }]);
});

test("the bundled flows load cleanly, and name only bundled reviewers", () => {
  const files = ["commands", "workflows"].flatMap((kind) =>
    readdirSync(join(STARTER_DEFINITIONS_DIR, kind)).map((file) => join(STARTER_DEFINITIONS_DIR, kind, file)),
  );
  const agents = readdirSync(join(STARTER_DEFINITIONS_DIR, "agents"));
  expect(files).toHaveLength(5);
  for (const file of files) {
    const { warnings, references } = readDefinition(readFileSync(file, "utf8"), file);
    expect(warnings).toEqual([]);
    for (const { ref } of references) expect(agents).toContain(ref.replace("@^1.0.0", ".agent.yaml"));
  }
});

test("a list of over 250 entries is refused, and so is a reference that would be taken for a path", () => {
  expect(workflow({ commands: Array(251).fill("a") })).toThrow('"commands" may be 250 at most');
  expect(command({ agents: ["a@1/../../b"] })).toThrow("must be a name, or name@version");
});
