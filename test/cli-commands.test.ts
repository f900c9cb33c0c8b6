import { join } from "node:path";
import { expect, test } from "vitest";
import { attested } from "./support/attested.js";
import { runCli } from "./support/cli.js";
import { git, tempDir, writeFiles } from "./support/files.js";
import { CHECK, redRepo } from "./support/red-repo.js";

const GREET = `name: greet
inputs:
  who: { type: string, required: true }
steps:
  - id: hello
    run: echo "Hello, \${{ inputs.who }}"
  - id: reply
    needs: [hello]
    prompt: Answer the greeting.
`;

test("check needs no model, judges uncommitted work, and runs and show find its runs", async () => {
  const { cwd, home } = await redRepo([]);
  const cli = (...args: string[]) => runCli(args, { cwd, env: { GATEWORK_HOME: home } });
  expect((await cli("runs")).stdout).toContain("No runs yet");

  const red = await cli("check", ...CHECK);
  expect(red.code).toBe(1);
  expect(red.stdout).toContain("the sum is wrong");

  writeFiles(cwd, { "add.js": "exports.add = (a, b) => a + b;\n" });
  const green = await cli("--json", "check", ...CHECK);
  const report = green.json();
  expect([green.code, report.branch, report.total_cost_usd]).toEqual([0, null, 0]);
  expect(git(cwd, "show", `${attested(report.proof).tree}:add.js`)).toContain("a + b");
  expect(git(cwd, "status", "--porcelain")).toBe(" M add.js");

  expect((await cli("runs", "--json")).json()).toMatchObject([{ id: report.id }, { status: "failed" }]);
  expect((await cli("runs", "--limit", "1")).stdout).toMatch(new RegExp(`^RUN .*\n${report.id} +passed .*check\n$`));
  expect((await cli("show", report.id.slice(0, 8), "--json")).json()).toEqual(report);
  expect((await cli("show", report.id)).stdout).toContain(report.proof);
  expect(await cli("show", "")).toMatchObject({ code: 2, stderr: expect.stringContaining('There is no run ""') });
});

test("run finds a project's workflow by name, and an input stays text", async () => {
  const { cli, requests } = await redRepo(["Hello back."], { ".gatework/workflows/greet.yaml": GREET });
  const { code, json } = await cli("run", "greet", "--input", "who=a=$(exit 1)", "--json");
  expect(code).toBe(0);
  expect(json().steps).toMatchObject([{ text: "Hello, a=$(exit 1)" }, { text: "Hello back." }]);
  expect(requests[0]?.lastText).toContain("Hello, a=$(exit 1)");
});

test("run prints what its last step produced", async () => {
  const { cli } = await redRepo(["Hello back."], { "greet.yaml": GREET });
  const { stdout } = await cli("run", "greet.yaml", "-i", "who=Ada");
  expect(stdout).toContain("Hello back.");
  expect(stdout).not.toContain("Hello, Ada");
});

test("run takes a file outside git, and a failed step is exit 1 with its output", async () => {
  const cwd = tempDir({ "a b.yaml": "name: broken\nsteps:\n  - { id: one, run: echo oops; exit 4 }\n" });
  const { code, stdout } = await runCli(["run", "a b.yaml"], { cwd });
  expect(code).toBe(1);
  expect(stdout).toMatch(/oops.*Step "one" failed.*code 4/s);
});

test("the demo says that it is scripted, catches the cheat and mends the bug", async () => {
  const cwd = tempDir();
  const { code, stdout, stderr } = await runCli(["demo"], { cwd, env: { TMPDIR: cwd } });
  expect(code).toBe(0);
  expect(stderr).toMatch(/SCRIPTED.*Protected files were changed.*checks \(round 2\) passed/s);
  expect(stdout + stderr).not.toMatch(/price|unknown|usage/);
  expect(stdout).toMatch(/Cost +\$0\.00 .*Next.*gatework fix/s);
  const [, repo = "", branch = ""] = /git -C (\S+) diff \w+ (\S+)/.exec(stdout) ?? [];
  expect(join(repo, "..")).toBe(cwd);
  expect(git(repo, "diff", "--name-only", "main", branch)).toBe("src/split.js");
});

test.each([
  "--help",
  "help fix",
  "check --help",
  "run --help",
  "runs --help",
  "show --help",
  "demo --help",
  "doctor --help",
])("%s has examples", async (words) => {
  const result = await runCli(words.split(" "), { cwd: tempDir() });
  expect(result).toMatchObject({ code: 0, stderr: "", stdout: expect.stringMatching(/Examples:\n {2}gatework /) });
});
