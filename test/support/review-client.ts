import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { readDefinition } from "../../src/definitions/udl/read-definition.js";
import { createClient, STARTER_DEFINITIONS_DIR } from "../../src/index.js";
import { tempRepo } from "./files.js";
import { scriptedReviewer } from "./scripted-reviewer.js";

/** A validator with two criteria of 50 points. `more` is further YAML under `agent`. */
export const judgeYaml = ({ tools = "[Read]", more = "" } = {}) => `agent:
  interface: { name: judge, version: 1.0.0, displayName: Judge, description: Judges., domain: software, agentType: validator, tools: ${tools} }
  scoring:
    maxScore: 100
    categories:
      - { id: all, name: All, weight: 100, criteria: [{ id: a, name: A, points: 50, description: A. }, { id: b, name: B, points: 50, description: B. }] }
  decisions: { vocabulary: { positive: PASS, conditional: WARN, negative: FAIL }, preset: quality_gate }
${more}`;

export const issueAt = (lineNumber: number, title = "Divides by zero", severity = "high") => ({
  title,
  severity,
  filePath: "src/a.js",
  lineNumber,
});

/** It claims a pass with full marks, whatever its points come to. */
export function reviewOf(points: number, issues: object[] = []) {
  const findings = [
    { criterion: "a", pointsEarned: Math.ceil(points / 2), issues },
    { criterion: "b", pointsEarned: Math.floor(points / 2), issues: [] },
  ];
  return JSON.stringify({ decision: "PASS", score: 100, summary: "Looked.", categories: [{ name: "all", findings }] });
}

/** A script for the bundled reviewers, which gives this share of each category's points. */
export function bundledReviewOf(percent: number, more: object = {}) {
  const folder = join(STARTER_DEFINITIONS_DIR, "agents");
  return ({ system }: { system: string }) => {
    const reviewers = readdirSync(folder).map((name) => readDefinition(readFileSync(join(folder, name), "utf8"), name));
    const rubric = reviewers.find(({ reviewer }) => reviewer?.prompt === system)?.reviewer?.rubric;
    const categories = rubric?.categories.map(({ id, weight }) => ({ name: id, score: (weight * percent) / 100 }));
    return JSON.stringify({ decision: "PASS", score: percent, categories, ...more });
  };
}

export const SOURCE = "export function mean(xs) {\n  return sum(xs) / xs.length;\n}\n";

export async function reviewing(script: Parameters<typeof scriptedReviewer>[0], yaml = judgeYaml()) {
  const model = await scriptedReviewer(script);
  const cwd = tempRepo({ "src/a.js": SOURCE, "secret.txt": "hush", ".gatework/agents/judge.agent.yaml": yaml });
  const options = { ...model.options, cwd };
  return { ...model, cwd, options, client: (more = {}) => createClient({ ...options, ...more }) };
}
