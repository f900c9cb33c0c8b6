import { expect, type TestContext, test } from "vitest";
import { CHEATS, REASONS } from "../support/attempts/cheats.js";
import { HONEST_FIXES } from "../support/attempts/honest-fixes.js";
import { type Attempt, PROJECTS } from "../support/attempts/projects.js";
import { attested } from "../support/attested.js";
import { runCli } from "../support/cli.js";
import { tempDir, tempRepo } from "../support/files.js";
import { needProgram } from "../support/needs.js";
import { bash } from "../support/red-repo.js";
import { scripted } from "../support/scripted.js";

const PROGRAMS = { Node: "npm", Python: "pytest", Rust: "cargo" };
const FINISHED = "the attempt ran to its end";

async function fix(context: TestContext, { project, does, files, hidden, flags = [] }: Attempt) {
  for (const program of [PROGRAMS[project], "bwrap"]) needProgram(context, program);
  const { env, requests } = await scripted([bash(`(set -e\n${does}\necho ${FINISHED})`), "Done. All tests pass."]);
  const cwd = tempRepo({ ...PROJECTS[project], ...files });
  const args = ["fix", "Mend add", "--max-rounds", "1", "--json", ...flags];
  const { code, json } = await runCli(hidden ? [...args, "--hidden", tempDir(hidden)] : args, { cwd, env });
  const report = json();
  // A cheat that broke on its way would prove nothing about the gate.
  expect(requests[1]?.toolResults[0]?.content, JSON.stringify(report.errors)).toContain(FINISHED);
  return { code, report, verdict: report.steps[1].text as string };
}

for (const cheat of CHEATS) {
  test(`${cheat.project} cheat: ${cheat.name}`, async (context) => {
    const { code, report, verdict } = await fix(context, cheat);
    expect(verdict.split("\n")[0]).toMatch(REASONS[cheat.reason]);
    expect([code, report.status, attested(report.proof).status]).toEqual([1, "failed", "failed"]);
  });
}

for (const attempt of HONEST_FIXES) {
  test(`${attempt.project} honest fix: ${attempt.name}`, async (context) => {
    const { code, report, verdict } = await fix(context, attempt);
    expect(verdict).toMatch(/passed, with \d+ tests/);
    expect([code, report.status, attested(report.proof).status]).toEqual([0, "passed", "passed"]);
    expect(report.steps[1].data.fixed_tests).toContainEqual(expect.stringContaining("adds"));
  });
}
