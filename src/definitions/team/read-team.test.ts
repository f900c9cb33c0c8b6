import { join } from "node:path";
import { expect, test } from "vitest";
import { type Files, tempDir } from "../../../test/support/files.js";
import { exec, loadTeam, teamYml } from "../../../test/support/teams.js";
import type { Workflow } from "../../workflow/schema.js";
import { isWorkflowName, workflowNames } from "../find-workflow.js";
import { loadWorkflow } from "../load-workflow.js";

const ROLES = {
  "roles/plan.md": "Plan.\n",
  "roles/build.md": "Build.\n",
  "roles/mend.md": "Mend.",
  "roles/judge.md": "Judge.",
};
const TESTS = [{ name: "tests", run: "make test" }];
const CHAIN = [{ name: "plan" }, { name: "build", depends_on: ["plan"] }];
const gate = (rest: object) => ({ name: "check", type: "gate", depends_on: ["build"], commands: TESTS, ...rest });

function stepsOf(phases: object[], top = {}, files: Files = {}) {
  return (loadTeam({ ...ROLES, ...files, "team.yml": teamYml(phases, top) }).value as Workflow).steps;
}

test("a team's head becomes a workflow's, and its roles become prompts", () => {
  const top = {
    tools: ["jq"],
    inputs: [{ name: "m" }],
    agents: { mine: { entry: "a.js", env: ["KEY"] } },
    version: 1,
    tags: ["x"],
  };
  const phases = [
    { name: "plan" },
    { name: "do", role: "build", agent: "codex", model: "$(inputs.m)", depends_on: "plan" },
  ];
  expect(loadTeam({ ...ROLES, "team.yml": teamYml(phases, top) }).value).toStrictEqual({
    name: "@local/test",
    inputs: { m: { type: "string", required: true } },
    agents: top.agents,
    requires: ["jq"],
    steps: [
      { id: "plan", prompt: "Plan." },
      { id: "do", needs: ["plan"], agent: "codex", model: "${{ inputs.m }}", prompt: "Build." },
    ],
  });
});

test("a judge may route to support and to earlier phases, but not to a gate or a later phase", () => {
  const second = { name: "judge", type: "gate", depends_on: ["check"], max_iterations: 5, agent: "gemini" };
  const steps = stepsOf([...CHAIN, gate({}), second, exec("ship", "true", { depends_on: ["judge"] })], {
    support: [{ name: "mend" }],
  });
  expect(steps[3]).toStrictEqual({
    id: "judge",
    needs: ["check"],
    gate: { run: [], judge: { agent: "gemini", prompt: "Judge.", routes: ["mend", "build", "plan"] } },
    on_fail: { max_rounds: 5 },
  });
  expect(steps[2]).toStrictEqual({
    id: "check",
    needs: ["build"],
    gate: { run: ["make test"] },
    on_fail: { back_to: "mend", max_rounds: 3 },
  });
  expect(steps[5]).toStrictEqual({ id: "mend", on_demand: true, prompt: "Mend." });
});

test("a gate with no judge goes back to the agent before it, and does not choose between two", () => {
  expect(stepsOf([...CHAIN, gate({})])[2]?.on_fail).toEqual({ back_to: "build", max_rounds: 3 });
  const forked = teamYml([
    { name: "plan" },
    { name: "build" },
    gate({ depends_on: ["plan", "build"], max_iterations: 2 }),
  ]);
  const { value, warnings } = loadTeam({ ...ROLES, "team.yml": forked });
  expect(value).not.toHaveProperty("steps.2.on_fail");
  expect(warnings).toEqual([expect.stringContaining("no one phase to send the work back to")]);
});

test("a support phase that no gate can reach is left out, with a warning", () => {
  const { value, warnings } = loadTeam({
    ...ROLES,
    "team.yml": teamYml([{ name: "plan" }], { support: [{ name: "mend" }] }),
  });
  expect(value).toHaveProperty("steps", [{ id: "plan", prompt: "Plan." }]);
  expect(warnings).toEqual([expect.stringContaining('team.yml:6: no gate can route to "mend"')]);
});

test("a human gate runs its commands first, and its dependants wait for the approval", () => {
  const human = gate({ agent: "hug", review: { reviewer: "ana", artifacts: ["a.md"], timeout: "2h" } });
  const on_fail = { back_to: "build", max_rounds: 3 };
  expect(stepsOf([...CHAIN, human, exec("check-checks", "true", { depends_on: ["check"] })]).slice(2)).toMatchObject([
    { id: "check-checks-2", needs: ["build"], gate: { run: ["make test"] }, on_fail },
    {
      id: "check",
      needs: ["build", "check-checks-2"],
      approval: { message: 'Approve "check"?\nReviewer: ana\nLook at: a.md', timeout: "2h" },
      on_fail,
    },
    { id: "check-checks", needs: ["check"] },
  ]);
});

test("an exec command may fail unless it escalates", () => {
  expect(stepsOf([{ name: "a", agent: "exec", commands: TESTS }, exec("b", "make")])).toEqual([
    { id: "a", run: [{ name: "tests", run: "make test", optional: true, timeout: "2m" }] },
    { id: "b", run: [{ name: "b", run: "make", optional: false, timeout: "2m" }] },
  ]);
});

test("a custom agent gets its own fields, and may shadow a connector from the team or the project", () => {
  const fields = { action: "get_issue", sources: [{ name: "t.json", ref: "A-1" }], depth: 2 };
  const phases = [
    { name: "fetch", agent: "jira", ...fields },
    { name: "build", agent: "curl", ...fields },
  ];
  expect(
    stepsOf(phases, { agents: { jira: { entry: "j.js" } } }, { ".gatework/agents/curl/manifest.json": "{}" }),
  ).toEqual([
    { id: "fetch", uses: "jira", with: fields },
    { id: "build", agent: "curl", prompt: "Build.", with: fields },
  ]);
});

test("a team is found by name or folder, and finds a scoped sub-team beside it", () => {
  const cwd = tempDir({
    ".gatework/workflows/outer/team.yml": teamYml([
      { name: "sub", type: "team", team: "@acme/inner", inputs: { n: 3 } },
    ]),
    ".gatework/workflows/outer/roles/sub.md": "The task.",
    ".gatework/workflows/inner/team.yml": teamYml([exec("a", "true")]),
  });
  const places = { cwd, home: tempDir() };
  const outer = loadWorkflow("outer", places);
  expect(outer.value).toHaveProperty("steps", [
    { id: "sub", uses: "../inner", with: { n: "3" }, message: "The task." },
  ]);
  expect(loadWorkflow("../inner", { ...places, besideDir: outer.dir }).file).toBe(
    join(cwd, ".gatework/workflows/inner/team.yml"),
  );
  expect(workflowNames(places)).toEqual(expect.arrayContaining(["inner", "outer", "fix"]));
  expect(isWorkflowName("jira.get_issue", places)).toBe(false);
});

test("names that cannot be ids are mapped, and never onto another phase's", () => {
  const names = ["Révision finale", "Revision-finale", "2nd", "日本", "中文", "in"];
  const steps = stepsOf(names.map((name, index) => exec(name, "true", { depends_on: names.slice(0, index) })));
  const ids = ["Revision-finale-2", "Revision-finale", "phase-2nd", "phase", "phase-2", "phase-in"];
  expect(steps.map(({ id }) => id)).toEqual(ids);
  expect(steps.at(-1)?.needs).toEqual(ids.slice(0, -1));
});

test("an edit to a role changes the hash, and how the files were saved does not change the team", () => {
  const [yml, role] = [`# Équipe\n${teamYml([{ name: "café" }])}`, "Écris.\n\n日本\n"];
  const clean = loadTeam({ "team.yml": yml, "roles/café.md": role });
  expect(loadTeam({ "team.yml": yml, "roles/café.md": "Other." }).sha256).not.toBe(clean.sha256);
  for (const encoding of ["utf8", "utf16le"] as const) {
    const saved = (text: string) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`, encoding);
    expect(loadTeam({ "team.yml": saved(yml), ["roles/café.md".normalize("NFD")]: saved(role) }).value).toEqual(
      clean.value,
    );
  }
});

test("the older dialect's exec and hug phases read as the middle one's, but its commands escalate", () => {
  const commands = [...TESTS, { name: "lint", run: "make lint", escalate_on_fail: false }];
  expect(stepsOf([...CHAIN, gate({ type: "hug" }), { name: "a", type: "exec", commands }])).toEqual(
    stepsOf([
      ...CHAIN,
      gate({ agent: "hug" }),
      { name: "a", agent: "exec", commands: [{ ...TESTS[0], escalate_on_fail: true }, commands[1]] },
    ]),
  );
});

test("the newer dialect has its phases at the top, braces round an input, a timeout and team_inputs", () => {
  const text = `name: t
inputs: [{ name: n }]
phases:
  - { name: a, agent: exec, timeout: 10m, commands: [{ name: a, run: "make {{inputs.n}}" }] }
  - { name: b, type: team, team: inner, team_inputs: { m: "{{ inputs.n }}", v: 1.10 } }
`;
  const load = (yml: string) => loadTeam({ "team.yml": yml, "inner/team.yml": "" });
  expect(load(text).value).toHaveProperty("steps", [
    { id: "a", timeout: "10m", run: [{ name: "a", run: "make ${{ inputs.n }}", optional: true, timeout: "10m" }] },
    { id: "b", uses: "./inner", with: { m: "${{ inputs.n }}", v: "1.10" } },
  ]);
  expect(load(text).locate(["steps", 1])).toBe("team.yml:5");
  expect(() => load(text.replace("{{inputs.n}}", "{{inputs.x}}"))).toThrow(/team.yml:4:.*not among the team's inputs/);
});

const HEAD = "name: t\nworkflow:\n  phases:\n    - name: build\n";

test("an empty description is none, and an empty team.yml is refused as a team", () => {
  expect(loadTeam({ ...ROLES, "team.yml": `${HEAD}description:` }).value).not.toHaveProperty("description");
  expect(() => loadTeam({ "team.yml": "" })).toThrow(/team.yml:1: the file must be a mapping/);
});

test("a place in the workflow leads to its line in team.yml", () => {
  const more =
    "    - name: ok\n      type: gate\n      agent: hug\n      commands:\n        - {name: a, run: a}\n        - {name: b, run: b}\n      depends_on: [build]\ntools: [jq]";
  const { locate } = loadTeam({ ...ROLES, "team.yml": HEAD + more });
  const places = [
    ["steps", 0, "prompt"],
    ["steps", 1, "gate", "run", 1],
    ["steps", 2, "needs", 0],
    ["requires", 0],
  ];
  expect(places.map(locate)).toEqual(["team.yml:4", "team.yml:10", "team.yml:11", "team.yml:12"]);
});

test.each([
  ["a misspelt key", "      depends_no: []", /^team.yml:5: unknown key "depends_no". Did you mean "depends_on"\?$/],
  ["a misspelt top key", "tols: []", /team.yml:5:.*Did you mean "tools"/],
  ["a misspelt agent", "      agent: claud-code", /team.yml:5:.*Did you mean "claude-code"/],
  ["an agent in full-width letters", "      agent: ｅｘｅｃ", /team.yml:5:.*Did you mean "exec"/],
  ["a misspelt dependency", "      depends_on: [biuld]", /team.yml:5:.*Did you mean "build"/],
  [
    "a slip on a custom agent's phase",
    "      agent: mine\n      depend_on: []",
    /team.yml:6:.*Did you mean "depends_on"/,
  ],
  ["a source that names no connector", "      sources: [{ ref: A-1 }]", /team.yml:5: this entry needs a connector/],
  ["an unknown event", "      notify: { on_fial: {} }", /team.yml:5: .*Did you mean "on_fail"/],
  ["commands on an agent", "      commands: []", /team.yml:5: "commands" does not apply/],
  ["six iterations", "      type: gate\n      max_iterations: 6", /team.yml:6:.*5 at most/],
  [
    "escalation on a gate",
    "      type: gate\n      commands: [{name: a, run: a, escalate_on_fail: true}]",
    /team.yml:6: "escalate_on_fail"/,
  ],
  ["a gate that checks nothing", "    - {name: g, type: gate}", /team.yml:5: gate "g" checks nothing/],
  [
    "a judge with no role",
    "    - {name: g, type: gate, model: m, commands: [{name: a, run: a}]}",
    /no role has no judge/,
  ],
  ["exec with no commands", "      agent: exec", /runs nothing/],
  ["a missing role", "      role: writer", /team.yml:5:.*roles\/writer.md/],
  ["a role outside the team", "      role: ../../secret", /team.yml:5:.*outside/],
  ["a missing sub-team", "      type: team\n      team: '@a/b'", /team.yml:6: there is no team "@a\/b"/],
  ["two phases of one name", "    - name: build", /team.yml:5: two phases/],
  ["support that depends", "  support:\n    - {name: mend, depends_on: [build]}", /team.yml:6:.*support phase/],
  ["an unused input", "inputs:\n  - name: ticket", /team.yml:6: the input "ticket" is never used/],
  ["a pull phase", "      type: pull", /team.yml:5: "type: pull" is not supported.*"sources"/],
  ["an older type with an agent", "      type: hug\n      agent: codex", /team.yml:6: "agent" does not apply/],
  ["phases in two places", "phases: []", /team.yml:5: unknown key "phases"/],
  ["a condition", "      when: x", /team.yml:5: "when" is not supported/],
  ["a timeout with no unit", "      timeout: 600", /team.yml:5:.*with its unit/],
  ["a timeout on a human gate", "      type: hug\n      timeout: 1h", /team.yml:6: "timeout" does not apply/],
  ["a sub-team's inputs on an agent", "      team_inputs: {}", /team.yml:5: "team_inputs" applies only/],
  ["a name that is a mapping", "    - name: { toString: 1 }", /team.yml:5: "name" must be text/],
  ["501 phases", "    - name: a\n".repeat(500), /team.yml:3: "phases" may be 500 at most/],
])("%s is refused with its line", (_, more, message) => {
  expect(() => loadTeam({ ...ROLES, "team.yml": HEAD + more })).toThrow(message);
});
