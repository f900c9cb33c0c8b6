import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir, tempRepo } from "../../test/support/files.js";
import { checkWorkflow } from "../workflow/plan.js";
import { loadWorkflow } from "./load-workflow.js";

function plan(content, inputs = {}) {
  const cwd = tempDir({ "ship.yaml": content });
  return checkWorkflow(loadWorkflow("ship.yaml", { cwd, home: cwd }), { values: inputs });
}

const ONE_STEP = "steps:\n  - id: build\n    run: make\n";

test.each([
  [
    "a misspelt need",
    `${ONE_STEP}  - id: review\n    needs: [biuld]\n    run: x`,
    /ship.yaml:5: step "review" needs "biuld".*Did you mean "build"\?/,
  ],
  ["a misspelt key", `${ONE_STEP}    timout: 1m`, /^ship.yaml:4: unknown key "timout". Did you mean "timeout"\?$/],
  ["a misspelt kind", "steps:\n  - id: a\n    promt: Hi", /ship.yaml:3:.*Did you mean "prompt"\?/],
  [
    "a misspelt nested key",
    `${ONE_STEP}    on_fail:\n      backto: build`,
    /^ship.yaml:5: unknown key "backto". Did you mean "back_to"\?$/,
  ],
  ["a misspelt top key", "step: []", /^ship.yaml:1: unknown key "step". Did you mean "steps"\?$/],
  ["a key of another kind", `${ONE_STEP}    max_turns: 3`, /ship.yaml:4: unknown key "max_turns"/],
  ["a misspelt choice", `workspace: { kind: worktre }\n${ONE_STEP}`, /ship.yaml:1:.*Did you mean "worktree"\?/],
  ["two kinds", `${ONE_STEP}    prompt: Hi`, /ship.yaml:4:.*both "run" and "prompt"/],
  ["a duplicate id", `${ONE_STEP}  - id: build\n    run: x`, /ship.yaml:4: two steps have the id/],
  ["a duplicate key", `${ONE_STEP}    run: again`, /ship.yaml:4: this key is already set/],
  ["a key that is not text", `${ONE_STEP}    1: x`, /ship.yaml:4: a key must be text/],
  ["a tab", "steps:\n\t- id: a", /ship.yaml:2:.*tab/],
  ["a cycle", "steps:\n  - { id: a, needs: b, run: x }\n  - { id: b, needs: a, run: x }", /ship.yaml:2:.*a → b → a/],
  [
    "going back sideways",
    `${ONE_STEP}  - id: b\n    run: x\n    on_fail: { back_to: build }`,
    /ship.yaml:6:.*does not come before it/,
  ],
  [
    "reading a step that is not needed",
    `${ONE_STEP}  - id: b\n    run: echo \${{ steps.build.text }}`,
    /ship.yaml:5:.*Add "build" to its needs/,
  ],
  [
    "an unknown input",
    "inputs: { name: {} }\nsteps:\n  - id: a\n    prompt: ${{ inputs.nmae }}",
    /ship.yaml:4:.*Did you mean "name"\?/,
  ],
  ["a condition that is text", `${ONE_STEP}    if: '"yes"'`, /ship.yaml:4:.*true or false/],
  ["a duration with no unit", `${ONE_STEP}    timeout: 30`, /ship.yaml:4:.*with its unit/],
  ["a command that YAML reads as a boolean", "steps:\n  - id: a\n    run: true", /ship.yaml:3:.*Put quotes round it/],
  ["an empty gate", "steps:\n  - id: a\n    gate:", /ship.yaml:3:.*Write \{\}/],
  [
    "an input used as set-up",
    `workspace: { setup: "\${{ 'x' }}" }\n${ONE_STEP}`,
    /ship.yaml:1: "setup" takes no expressions/,
  ],
  [
    "a setting that needs a step",
    `max_parallel: \${{ steps.build.data }}\n${ONE_STEP}`,
    /ship.yaml:1:.*only use inputs/,
  ],
  ["a title without a worktree", `workspace: { title: x }\n${ONE_STEP}`, /ship.yaml:1:.*only to a worktree/],
  ["an alias inside its anchor", "steps: &a [*a]", /ship.yaml:1:.*inside its own anchor/],
  ["a Markdown fence", `\`\`\`yaml\n${ONE_STEP}\`\`\``, /ship.yaml:1:.*Markdown fence/],
  ["a no-break space", `name:\u00A0x\n${ONE_STEP}`, /ship.yaml:1:.*no-break space/],
  ["an id that is a mapping", "steps:\n  - id: { toString: 1 }", /ship.yaml:2:.*does nothing/],
  ["10,001 steps", `steps: [${"a,".repeat(10_001)}]`, /ship.yaml:1: "steps" may be 10,000 at most/],
  ["101 retries", `${ONE_STEP}    retries: 101`, /ship.yaml:4: "retries" must be 100 at most/],
  ["a timeout of 25 days", `${ONE_STEP}    timeout: 600h`, /ship.yaml:4:.*under 24 days/],
  ["a thousand slips", `steps:\n${"  - { id: a, run: x, needs: b }\n".repeat(1000)}`, /^(ship.*\n){19}ship.*$/],
  ["an empty file", "", /ship.yaml:1: a workflow is a mapping/],
])("%s is refused with its file and line", (_, content, message) => {
  expect(() => plan(content)).toThrow(message);
});

const CLEAN = "# Café\nsteps:\n  - id: a\n    run: |\n      echo é\n      echo 日本\n";

test.each([
  ["a BOM", `\uFEFF${CLEAN}`],
  ["CRLF", CLEAN.replaceAll("\n", "\r\n")],
  ["CR", CLEAN.replaceAll("\n", "\r")],
  ["UTF-16", Buffer.from(`\uFEFF${CLEAN}`, "utf16le")],
  ["UTF-16, big-endian", Buffer.from(`\uFEFF${CLEAN}`, "utf16le").swap16()],
])("a file with %s loads like a clean one", (_, content) => {
  expect(plan(content).workflow).toEqual(plan(CLEAN).workflow);
});

test("inputs are typed, and a setting takes its value and type from them", () => {
  const file = `inputs:\n  n: { type: integer, required: true }\nmax_parallel: \${{ inputs.n }}\n${ONE_STEP}`;
  expect(plan(file, { n: "2" }).workflow.max_parallel).toBe(2);
  expect(() => plan(file, { n: 0 })).toThrow(/ship.yaml:3: "max_parallel" must be 1 or more/);
  expect(() => plan(file, { n: "two" })).toThrow("must be of type integer");
  expect(() => plan(file)).toThrow('needs the input "n"');
  expect(() => plan(file, { n: 1, m: 1 })).toThrow('has no input "m"');
});

const loop: Record<string, unknown> = {};
loop.self = loop;

test.each([
  ["a function", () => false, "holds a function"],
  ["a bigint", 1n, "holds a bigint"],
  ["a Map", new Map([["a", 1]]), "holds a Map"],
  ["NaN", Number.NaN, "holds NaN"],
  ["a cycle", loop, "is nested more than 100 levels"],
])("%s is refused in a workflow object and in an input, and not dropped", (_, value, message) => {
  const workflow = { steps: [{ id: "a", run: "x", if: value as string }] };
  expect(() => loadWorkflow(workflow, { cwd: "/", home: "/" })).toThrow(
    new RegExp(String.raw`^workflow\.steps\[0]\.if.*: this ${message}`),
  );
  expect(() => plan(`inputs: { n: { type: array } }\n${ONE_STEP}`, { n: [value] })).toThrow(`input "n" ${message}`);
});

test("a number in a step's env is kept as it was written", () => {
  const { workflow } = plan(
    `${ONE_STEP}    env: { PYTHON: 3.10, MODE: 0644, ID: 1234567890123456789 }\n    retries: 1.0`,
  );
  expect(workflow.steps[0]).toMatchObject({
    env: { PYTHON: "3.10", MODE: "0644", ID: "1234567890123456789" },
    retries: 1,
  });
});

test("an input may be named like something that every object has", () => {
  const file = `inputs: { constructor: { type: integer } }\nmax_parallel: \${{ inputs.constructor }}\n${ONE_STEP}`;
  expect([{}, { constructor: 2 }].map((inputs) => plan(file, inputs).workflow.max_parallel)).toEqual([8, 2]);
});

test("a name is found in the project, then at home, then among the bundled workflows", () => {
  const named = (name) => `name: ${name}\n${ONE_STEP}`;
  const project = tempRepo({ ".gatework/workflows/a.yml": named("project"), "sub/x": "" });
  const places = {
    cwd: join(project, "sub"),
    home: tempDir({ "workflows/a.yaml": named("home"), "workflows/b.yaml": named("home") }),
  };
  expect(["a", "b", "check"].map((name) => loadWorkflow(name, places).value.name)).toEqual([
    "project",
    "home",
    "check",
  ]);
  expect(() => loadWorkflow("chekc", places)).toThrow('Did you mean "check"?');
});
