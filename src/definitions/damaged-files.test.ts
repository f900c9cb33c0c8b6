import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse, parseDocument } from "yaml";
import { damagedText, damagedValue, runs, unlessRefused } from "../../test/support/damage.js";
import { tempDir, writeFiles } from "../../test/support/files.js";
import { exec, teamYml } from "../../test/support/teams.js";
import { ConfigurationError, DefinitionError } from "../core/errors.js";
import { builtinPath } from "../core/package.js";
import { interpret } from "../workflow/interpreter.js";
import { LocalHost } from "../workflow/local-host.js";
import { checkWorkflow, graphOf } from "../workflow/plan.js";
import { resolveWorkflowServiceConfig } from "./contract/config.js";
import { loadWorkflowDefinition } from "./contract/contract.js";
import { renderWorkflowPrompt } from "./contract/prompt.js";
import { validateWorkflowDispatchConfig } from "./contract/validate.js";
import { loadWorkflow } from "./load-workflow.js";
import { readYaml } from "./read-yaml.js";
import { lockedFor } from "./registry/enforce-lock.js";
import { readLock } from "./registry/lockfile.js";
import { readDefinition } from "./udl/read-definition.js";

const bundled = (folder: string) =>
  readdirSync(builtinPath(folder)).map((name) => readFileSync(builtinPath(folder, name), "utf8"));
const YAML_PIECES = [..."\n\t :-[]{},?|>\"'#%\\é\u2028", "&a ", "*a", "<<: ", "!!", "\n---\n", "1e999", "${{", "}}"];

/** Whatever is accepted is plain JSON, and can be run to its end. Gives whether it was accepted. */
async function isSoundOrRefused(cwd: string, file: string, text: string) {
  writeFiles(cwd, { [file]: text });
  const check = () =>
    checkWorkflow(loadWorkflow(file, { cwd, home: cwd }), { values: {}, isDraft: true, mayLackInputs: true });
  const checked = unlessRefused(check, DefinitionError, ConfigurationError);
  if (!checked) return false;
  expect(JSON.parse(JSON.stringify(checked.workflow))).toEqual(checked.workflow);
  const host = new LocalHost(async ({ path }) => ({ path, status: "passed" }), []);
  const outcomes = await interpret(graphOf({ ...checked, dir: cwd, subplans: {} }), host);
  expect(outcomes.map(({ status }) => status)).toEqual(
    checked.steps.map(({ isOnDemand }) => (isOnDemand ? "skipped" : "passed")),
  );
  return true;
}

async function acceptedOf(texts: fc.Arbitrary<string>, file: string, cwd: string, count: number) {
  let accepted = 0;
  const holds = fc.asyncProperty(texts, async (text) => {
    if (await isSoundOrRefused(cwd, file, text)) accepted++;
  });
  await fc.assert(holds, runs(count));
  return accepted;
}

const asJson = (value: unknown) => JSON.stringify(value);

test("damaged YAML is refused, or reads as the YAML library reads it", () => {
  const sample = "a: &a {b: [1, 2.5, ~], 'c': \"d\\n\"}\ne:\n  - *a\n  - <<: *a\n    f: |\n      g\n? h\n: >-\n  i\n";
  const holds = fc.property(damagedText([sample], YAML_PIECES), (text) => {
    const file = unlessRefused(() => readYaml(text, "a.yaml"), DefinitionError);
    if (file) expect(file.value).toEqual(parseDocument(text, { merge: true, uniqueKeys: false }).toJS());
  });
  fc.assert(holds, runs(400));
});

test("a damaged workflow is refused, or runs to its end", async () => {
  const mine = {
    on: { schedule: "0 9 * * *", webhook: { provider: "github", secret_env: "GATEWORK_WEBHOOK_SECRET" } },
    inputs: { list: { type: "array", default: [1] } },
    agents: { own: { acp: ["own"] } },
    notify: { on_fail: { agent: "slack" } },
    steps: [
      { id: "a", run: [{ name: "x", run: "x" }], for_each: "inputs.list", env: { A: "${{ item }}" }, retries: 1 },
      { id: "b", needs: ["a"], gate: { judge: { prompt: "Judge.", routes: ["a", "c"] } }, timeout: "1m" },
      { id: "c", on_demand: true, uses: "other", with: { a: "${{ steps.a.text }}" } },
      { id: "d", needs: "b", approval: "Go on?", if: true },
    ],
  };
  const texts = bundled("workflows");
  const values = damagedValue([mine, mine, mine, ...texts.map((text) => parse(text))]).map(asJson);
  expect(await acceptedOf(fc.oneof(values, damagedText(texts, YAML_PIECES)), "a.yaml", tempDir(), 150)).toBeGreaterThan(
    10,
  );
});

test("a damaged team is refused, or runs to its end", async () => {
  const commands = [{ name: "tests", run: "make $(inputs.ticket)" }];
  const phases = [
    { name: "fetch", agent: "jira", action: "get_issue", sources: [{ name: "t.json", ref: "$(inputs.ticket)" }] },
    { name: "build", depends_on: ["fetch"], sources: [{ url: "u" }], target_entries: [{ ref: "s3://b/k" }] },
    { name: "judge", type: "gate", depends_on: ["build"], commands, max_iterations: 2 },
    { name: "ask", type: "gate", agent: "hug", depends_on: ["judge"], commands, review: { reviewer: "lead" } },
    { name: "sub", type: "team", team: "inner", inputs: { n: 1 }, notify: { on_fail: { agent: "slack" } } },
    exec("ship", "echo $(handoff.fetch.sources.t_json.key)", { depends_on: ["ask"] }),
  ];
  const team = teamYml(phases, { inputs: [{ name: "ticket" }], tools: ["jq"], support: [{ name: "mend" }] });
  const roles = Object.fromEntries(["build", "judge", "mend"].map((name) => [`roles/${name}.md`, "Do it."]));
  const cwd = tempDir({ ...roles, "inner/team.yml": "" });
  const texts = fc.oneof(damagedValue([parse(team)]).map(asJson), damagedText([team], [...YAML_PIECES, "$(", ")"]));
  expect(await acceptedOf(texts, "team.yml", cwd, 150)).toBeGreaterThan(5);
});

test("a damaged command, review workflow or pipeline is refused, or refers to definitions by name alone", () => {
  const flows = [...bundled("reviews/commands"), ...bundled("reviews/workflows")].map((text) => parse(text));
  const stages = [
    { id: "build", steps: [{ name: "make", command: "make", timeout: "1m", retries: 1 }] },
    { id: "a", depends_on: ["build"], agents: ["x@1", { ref: "y", args: { n: 1 } }], gate: { weights: { y: 2 } } },
    { id: "b", type: "workflow", ref: "z", condition: "stages.build.steps['make'].passed && a.score > 1" },
  ];
  const pipeline = { pipeline: { interface: flows[0].command.interface, stages } };
  let accepted = 0;
  const holds = fc.property(damagedValue([pipeline, pipeline, ...flows]), (value) => {
    const read = unlessRefused(() => readDefinition(asJson(value), "a.yaml"), DefinitionError);
    if (!read) return;
    accepted++;
    for (const { ref } of read.references) expect(ref).toMatch(/^[a-z\d-]+(@[^/]+)?$/);
  });
  fc.assert(holds, runs(300));
  expect(accepted).toBeGreaterThan(20);
});

test("a damaged WORKFLOW.md is refused, or gives limits that a timer can take and a prompt", async () => {
  const head = {
    tracker: { kind: "linear", api_key: "$KEY", provider: { project_slug: "p" }, active_states: ["Todo"] },
    polling: { interval_ms: 1000 },
    workspace: { root: "~/w" },
    hooks: { before_run: "make", timeout_ms: 5 },
    agent: { max_turns: 3, max_concurrent_agents_by_state: { Todo: 1 } },
  };
  const body =
    "{% if attempt %}{{ attempt | plus: 1 }}{% endif %}{% for l in issue.labels %}{{ l | json }}{% endfor %}";
  const fileOf = (value: unknown) => `---\n${JSON.stringify(value, null, 1)}\n---\n${body}`;
  const texts = fc.oneof(damagedValue([head]).map(fileOf), damagedText([fileOf(head)], [...YAML_PIECES, "{%", "%}"]));
  const cwd = tempDir();
  const holds = fc.asyncProperty(texts, async (text) => {
    writeFiles(cwd, { "WORKFLOW.md": text });
    const contract = await loadWorkflowDefinition({ cwd }).catch((error: unknown) => {
      expect(error).toMatchObject({ code: expect.stringMatching(/^workflow_/) });
    });
    if (!contract) return;
    const config = resolveWorkflowServiceConfig(contract, { env: { KEY: "k" } });
    for (const limit of [config.polling.interval_ms, config.hooks.timeout_ms, config.agent.max_turns])
      expect(Number.isInteger(limit) && limit > 0 && limit < 2 ** 31).toBe(true);
    expect(asJson([config.tracker, validateWorkflowDispatchConfig(config)])).not.toContain("[object");
    unlessRefused(() => renderWorkflowPrompt(contract, { issue: { labels: ["a"] }, attempt: 1 }), ConfigurationError);
  });
  await fc.assert(holds, runs(300));
});

test("a damaged lockfile is refused, or is read whole: it never counts as absent", () => {
  const hash = `sha256:${"a".repeat(64)}`;
  const entry = { type: "agent", name: "a", version: "1.0.0", ranges: ["^1"], source: "git", registry: "r", hash };
  const lock = { lockfileVersion: 1, roots: [{ type: "agent", ref: "a@^1" }], definitions: [entry] };
  const cwd = tempDir();
  const texts = fc.oneof(damagedValue([lock]).map(asJson), damagedText([asJson(lock)], [...'{}[]",:\\0']));
  const holds = fc.property(texts, (text) => {
    writeFiles(cwd, { "lock.json": text });
    const read = unlessRefused(() => ({ lock: readLock(join(cwd, "lock.json")) }), ConfigurationError);
    if (!read) return;
    expect(read.lock).toEqual(JSON.parse(readFileSync(join(cwd, "lock.json"), "utf8")));
    expect(lockedFor(read.lock?.definitions ?? [], { name: "a", range: "latest" }, ["agent"])?.name ?? "a").toBe("a");
  });
  fc.assert(holds, runs(300));
});
