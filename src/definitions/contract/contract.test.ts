import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { tempDir } from "../../../test/support/files.js";
import { resolveWorkflowServiceConfig } from "./config.js";
import { loadWorkflowDefinition } from "./contract.js";
import { calculateRetryDelayMs, selectDispatchCandidates, shouldReleaseIssueForState } from "./policy.js";
import { renderWorkflowPrompt } from "./prompt.js";
import { validateWorkflowDispatchConfig } from "./validate.js";

const load = (text: string | Uint8Array) => loadWorkflowDefinition({ cwd: tempDir({ "WORKFLOW.md": text }) });
const render = (prompt_template: string, issue = {}, attempt?: number) =>
  renderWorkflowPrompt({ config: {}, prompt_template }, { issue, attempt });
const configOf = (config = {}, env = {}) =>
  resolveWorkflowServiceConfig({ path: "/app/WORKFLOW.md", config, prompt_template: "" }, { env });
const issue = (id: string, more = {}) => ({ id, identifier: id, title: "Title", state: "Todo", ...more });

test.each([
  ["\uFEFF---\r\na: 1\r\n--- \r\n\r\nÜber\r\n---\r\n", { a: 1 }, "Über\n---"],
  [Buffer.from("\uFEFF---\na: 1\n---\n日本", "utf16le"), { a: 1 }, "日本"],
  ["---\n---\n", {}, ""],
  [" Only a prompt \n", {}, "Only a prompt"],
])("%j loads", async (text, config, prompt_template) => {
  expect(await load(text)).toMatchObject({ config, prompt_template });
});

test.each([
  ["---\na: 1\na: 2\n---", "workflow_parse_error", "WORKFLOW.md:3"],
  ["---\na: *nowhere\n---", "workflow_parse_error", "WORKFLOW.md:2: no anchor &nowhere"],
  ["---\ntracker: &a { provider: *a }\n---", "workflow_parse_error", "inside its own anchor"],
  [`---\na: ${"[".repeat(200)}\n---`, "workflow_parse_error", "100 levels"],
  ["---\na: 1\n", "workflow_parse_error", "never ends"],
  ["---\n- a\n---", "workflow_front_matter_not_a_map", "must be a map"],
])("%j is a %s", async (text, code, words) => {
  await expect(load(text)).rejects.toMatchObject({ code, message: expect.stringContaining(words) });
});

test("a missing file has its own code", async () => {
  await expect(loadWorkflowDefinition({ cwd: tempDir() })).rejects.toMatchObject({ code: "missing_workflow_file" });
});

test("a prompt has conditions, loops and filters, and a ticket's text stays text", () => {
  const template = "{% if attempt %}#{{ attempt }} {% endif %}{{ issue.title }}|{{ issue.labels }}|{{ issue.url }}";
  expect(render(template, { title: "{{ x }} <b>", labels: ["a", "b"] })).toBe("{{ x }} <b>|a, b|");
  expect(render(template, { title: "T" }, 2)).toBe("#2 T||");
  expect(
    render("{% for l in issue.labels %}{{ l | upcase }}{% endfor %} {{ issue.labels | json }}", { labels: ["a"] }),
  ).toBe('A ["a"]');
  expect(render("", issue("A-1"))).toBe("Resolve A-1: Title");
});

test.each([
  ["{{ issue.nope }}", "template_render_error"],
  ["{% if nope %}x{% endif %}", "template_render_error"],
  ["{{ issue.title | nope }}", "template_render_error"],
  ["{{ issue.constructor }}", "template_render_error"],
  ["{% include 'package.json' %}", "template_render_error"],
  ["{% if attempt %}", "template_parse_error"],
])("%s is a %s", (template, code) => {
  expect(() => render(template)).toThrow(expect.objectContaining({ code }));
});

test("an empty file has Symphony's defaults", () => {
  expect(configOf()).toMatchObject({
    tracker: { active_states: ["Todo", "In Progress"], required_labels: [] },
    polling: { interval_ms: 30_000 },
    workspace: { root: join(tmpdir(), "symphony_workspaces") },
    hooks: { timeout_ms: 60_000 },
    agent: { max_concurrent_agents: 10, max_turns: 20, max_retry_backoff_ms: 300_000 },
    codex: { command: "codex app-server", turn_timeout_ms: 3_600_000, stall_timeout_ms: 300_000 },
  });
});

test("variables, paths and limits are resolved", () => {
  const env = { HOME: "/home/me", KEY: "k", WORK: "/work" };
  const roots = ["~/w", "$WORK/w", "../w"].map((root) => configOf({ workspace: { root } }, env).workspace.root);
  expect(roots).toEqual(["/home/me/w", "/work/w", "/w"]);
  const tracker = { kind: "Linear", api_key: "$KEY", project_slug: "old", provider: { project_slug: "new" } };
  const agent = { max_turns: "3", max_concurrent_agents_by_state: { " Todo": 2, a: 0, b: "x", c: 1.5 } };
  const config = configOf({ tracker, agent }, env);
  expect(config).toMatchObject({ tracker: { api_key: "k", project_slug: "new" }, agent: { max_turns: 3 } });
  expect(config.agent.max_concurrent_agents_by_state).toEqual({ todo: 2 });
  expect(validateWorkflowDispatchConfig(config)).toEqual([]);
});

test.each([
  [{}, ["tracker.kind"]],
  [{ tracker: { kind: "memory" } }, ["tracker.kind"]],
  [{ tracker: { kind: "linear", api_key: "$UNSET" } }, ["tracker.api_key", "tracker.project_slug"]],
  [{ tracker: { kind: "folder" }, hooks: [], workspace: { root: "$UNSET/w" } }, ["hooks", "workspace.root"]],
])("%j has problems at %j", (config, paths) => {
  const resolved = configOf(config, { LINEAR_API_KEY: "another" });
  expect(validateWorkflowDispatchConfig(resolved).map(({ path }) => path)).toEqual(paths);
  const rest = validateWorkflowDispatchConfig(resolved, { requireTracker: false });
  expect(rest.map(({ path }) => path)).toEqual(paths.filter((path) => !path.startsWith("tracker")));
});

test("a provider's setting that is not text is a problem", () => {
  expect(configOf({ tracker: { provider: { project_slug: {} } } })).toMatchObject({
    tracker: { project_slug: undefined },
    problems: [{ path: "tracker.provider.project_slug" }],
  });
});

test("a prompt that would never end is stopped", () => {
  expect(() => render("{% for a in (1..999999999) %}x{% endfor %}")).toThrow(/cannot be rendered: memory/);
});

test("candidates go by priority, age and identifier, and each rejection has its reason", () => {
  const issues = [
    issue("none", { priority: 0 }),
    issue("undated-b", { priority: 2 }),
    issue("undated-a", { priority: 2 }),
    issue("old", { priority: 2, created_at: "2020-01-01T00:00:00Z" }),
    issue("begun", { priority: 1, state: " in progress", blocked_by: [{ state: "Todo" }] }),
    issue("blocked", { blocked_by: [{ state: "Done" }, { state: null }] }),
    issue("claimed"),
    issue("terminal", { state: "done" }),
    issue("inactive", { state: "Backlog" }),
    issue("incomplete", { title: "" }),
  ];
  const { selected, rejected } = selectDispatchCandidates({
    config: configOf(),
    issues,
    claimed: new Set(["claimed"]),
  });
  expect(selected.map(({ id }) => id)).toEqual(["begun", "old", "undated-a", "undated-b", "none"]);
  expect(rejected.map(({ reason }) => reason)).toEqual(rejected.map(({ issue: { id } }) => id));
});

test("a selection fills the free slots and never passes a limit", () => {
  const states = fc.array(fc.constantFrom("Todo", "In Progress"), { maxLength: 8 });
  fc.assert(
    fc.property(
      states,
      states,
      fc.integer({ min: 1, max: 6 }),
      fc.integer({ min: 1, max: 3 }),
      (waiting, busy, all, todo) => {
        const config = configOf({ agent: { max_concurrent_agents: all, max_concurrent_agents_by_state: { todo } } });
        const issues = waiting.map((state, at) => issue(`w${at}`, { state }));
        const running = busy.map((state, at) => issue(`r${at}`, { state }));
        const { selected } = selectDispatchCandidates({ config, issues, running });
        const todos = (list: { state: string }[]) => list.filter(({ state }) => state === "Todo").length;
        const room = Math.min(todos(issues), Math.max(0, todo - todos(running)));
        expect(todos(selected)).toBeLessThanOrEqual(room);
        expect(selected).toHaveLength(Math.min(Math.max(0, all - busy.length), room + issues.length - todos(issues)));
      },
    ),
    { seed: 1 },
  );
});

test("retries back off to a cap, and only an active state holds a claim", () => {
  expect([1, 2, 5, 6, 5000].map((attempt) => calculateRetryDelayMs({ attempt }))).toEqual([1e4, 2e4, 16e4, 3e5, 3e5]);
  expect(calculateRetryDelayMs({ attempt: 3, max_retry_backoff_ms: 15_000 })).toBe(15_000);
  expect(calculateRetryDelayMs({ attempt: 3, continuation: true })).toBe(1000);
  expect([" TODO", "Done", "Backlog"].map((state) => shouldReleaseIssueForState(state, configOf()))).toEqual([
    false,
    true,
    true,
  ]);
});
