import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { withFiles } from "../src/agent/settings.js";
import { readSkillFile } from "../src/agent/skills/skill-file.js";
import { validateWorkflows } from "../src/client/authoring/validate.js";
import { loadWorkflowDefinition } from "../src/definitions/contract/contract.js";
import { renderWorkflowPrompt } from "../src/definitions/contract/prompt.js";
import { indexSchema } from "../src/definitions/registry/http-source.js";
import { drawTerms } from "../src/service/dispatch/terms/terms.js";
import { ticketIn } from "../src/service/dispatch/trackers/issue-file.js";
import { parseManifest } from "../src/steps/workers/custom/manifest.js";
import { Replies } from "../src/steps/workers/custom/replies.js";
import { readMcpConfig } from "../src/tools/mcp/config-file.js";
import { tempDir, tempRepo } from "./support/files.js";
import { LANGUAGES, snippetsOf } from "./support/manual.js";
import { projectRoot } from "./support/needs.js";

/** Throws if the text is wrong, or if its reader warns of anything. */
type Reader = (text: string) => unknown;

function refuse(faults: readonly unknown[]): void {
  if (faults.length > 0) throw new Error(faults.join("\n"));
}

/** What the snippets take for granted in the reader's project. */
const PROJECT = {
  ".gatework/agents/shout/manifest.json": '{ "entry": "agent.mjs" }',
  ".gatework/agents/shout/agent.mjs": "",
  "agents/triage/manifest.json": '{ "entry": "agent.mjs" }',
  "agents/triage/agent.mjs": "",
  "notify.py": "",
};
const ticketOf = (text: string) => ticketIn(text, { name: "a", url: "file:///a.md", modified: new Date() });

async function definition(text: string): Promise<void> {
  const cwd = tempDir({ ...PROJECT, "snippet.yaml": text });
  const [result] = await validateWorkflows(["snippet.yaml"], { cwd });
  refuse([...result.problems, ...result.warnings]);
}

/** Adds the steps that they need. */
function steps(text: string): Promise<void> {
  const written: { id: string; needs?: string[] }[] = parse(text);
  const needed = new Set(written.flatMap(({ needs = [] }) => needs));
  for (const { id } of written) needed.delete(id);
  return definition(stringify({ steps: [...[...needed].map((id) => ({ id, prompt: "Work." })), ...written] }));
}

/** test/integration/actionlint.test.ts checks the rest of it. */
function gitHubWorkflow(text: string): void {
  const { inputs } = parse(readFileSync(join(projectRoot, "action.yml"), "utf8"));
  const given = Object.values<{ steps: { uses?: string; with?: object }[] }>(parse(text).jobs)
    .flatMap((job) => job.steps)
    .filter(({ uses }) => uses?.includes("/gatework@"))
    .flatMap((step) => Object.keys(step.with ?? {}));
  refuse(given.filter((name) => !(name in inputs)));
}

async function dispatchFile(text: string): Promise<void> {
  const cwd = tempRepo({ "WORKFLOW.md": text, ".gatework/issues/a.md": "# A title" });
  const contract = await loadWorkflowDefinition({ cwd });
  const env = { GITHUB_TOKEN: "dummy-token", LINEAR_API_KEY: "dummy-token" };
  refuse((await drawTerms(contract, { cwd, env })).warnings);
  renderWorkflowPrompt(contract, { issue: ticketOf("# A title") });
}

async function agentLines(text: string): Promise<void> {
  const replies = new Replies("agent", { report: () => {}, keepSession: async () => {} }, { env: {} });
  for (const line of text.trim().split("\n")) expect(replies.read(JSON.parse(line)), line).toBe(true);
  const work = await replies.conclude({ isClean: true, log: "" });
  if (work.ending !== "finished") throw new Error(work.error);
}

function settings(text: string): void {
  const dir = tempDir({ "settings.json": text });
  expect(withFiles({ cwd: dir, store: { dir } })).toMatchObject({ files: [join(dir, "settings.json")], warnings: [] });
}

function skill(text: string): void {
  const path = `${/^name: (.*)/m.exec(text)?.[1]}/SKILL.md`;
  const entry = readSkillFile(join(tempDir({ [path]: text }), path), "project");
  refuse("problem" in entry ? [entry.problem] : entry.warnings);
}

/** The first whose language and pattern fit a snippet reads it. */
const READERS: [language: string, pattern: RegExp, read: Reader][] = [
  ["yaml", /^- /, steps],
  ["yaml", /^jobs:/m, gitHubWorkflow],
  ["yaml", /^(tracker|gatework|hooks):/, (text) => dispatchFile(`---\n${text}---\nWork.`)],
  ["yaml", /^(steps|agent|command|workflow|pipeline|phases):/m, definition],
  ["yaml", /^\w+:/m, (text) => definition(`${text}steps: [{ id: a, run: ls }]`)],
  ["json", /"indexVersion"/, (text) => indexSchema.strict().parse(JSON.parse(text))],
  ["json", /"(transport|entry)"/, (text) => parseManifest(JSON.parse(text), "manifest.json")],
  ["json", /^\{\s*"mcpServers"/, (text) => readMcpConfig(true, tempDir({ ".mcp.json": text }), {})],
  ["json", /^\{/, settings],
  ["jsonl", /^\{"type"/, agentLines],
  ["markdown", /^tracker:/m, dispatchFile],
  ["markdown", /^description:/m, skill],
  ["markdown", /^# /m, ticketOf],
];

async function read(language: string, code: string): Promise<void> {
  const reader = READERS.find(([own, pattern]) => own === language && pattern.test(code));
  if (!reader) throw new Error("No reader fits this snippet. Add one to READERS.");
  await reader[2](code);
}

const SNIPPETS = snippetsOf(LANGUAGES.files);

test.each(SNIPPETS)("the $language at $place is read without a fault", ({ language, code }) => read(language, code));

test.each([
  ["yaml", "- { id: a, needs: [b], gate: { rnu: ls } }", "rnu"],
  ["yaml", "jobs: { a: { steps: [{ uses: o/gatework@v1, with: { comand: review } }] } }", "comand"],
  ["yaml", "tracker: { kind: gitlub }\n", "gitlub"],
  ["yaml", "tracker: { kind: github, provider: { rpeo: a/b } }\n", "rpeo"],
  ["yaml", "steps: [{ id: a, prompt: '${{ inputs.none }}' }]", "none"],
  ["yaml", "agent: { interface: { name: a } }", "version"],
  ["yaml", "bugdet: { usd: 1 }\n", "bugdet"],
  ["json", '{ "indexVersion": 1, "definitions": [], "extra": 1 }', "extra"],
  ["json", '{ "transport": "ACP", "comand": ["a"] }', "comand"],
  ["json", '{ "mcpServers": { "a": { "comand": "a" } } }', "comand"],
  ["json", '{ "modle": "sonnet" }', "modle"],
  ["json", "[]", "No reader"],
  ["jsonl", '{"type": "result", "txet": "Done."}\n', "txet"],
  ["markdown", "---\ntracker: { kind: folder }\n---\n{{ issue.titel }}", "titel"],
  ["markdown", "---\ntracker: { kind: folder }\ngatework: { coment: true }\n---\nWork.", "coment"],
  ["markdown", "---\nname: a\ndescription: A.\n---\n", "no instructions"],
  ["markdown", "---\ncreated_at: soon\n---\n# A title", "soon"],
])("the %s %j is refused", async (language, code, cause) => {
  await expect(read(language, code)).rejects.toThrow(cause);
});
