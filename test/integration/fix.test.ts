import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, type TestContext, test } from "vitest";
import { API_TYPES } from "../../src/models/resolve-model.js";
import { attested } from "../support/attested.js";
import { runCli } from "../support/cli.js";
import { git, tempDir, tempRepo, writeFiles } from "../support/files.js";
import { needPackages, needProgram, needShared, projectRoot } from "../support/needs.js";
import { edit, readJson } from "../support/red-repo.js";
import { call } from "../support/scripted.js";

interface Bug {
  file: string;
  wrong: string;
  stillWrong: string;
  right: string;
}

const NEEDED = ["vitest", "fast-check"];

describe.each(API_TYPES)("fix over %s against the strict server", (apiType) => {
  /** The model's first try is wrong, so a gate's failure crosses the wire too. */
  async function fix(context: TestContext, cwd: string, { file, wrong, stillWrong, right }: Bug, extraEnv = {}) {
    const replies = [
      { thinking: "Look first.", calls: [call("Glob", { pattern: file }), call("Read", { file_path: file })] },
      edit(file, wrong, stillWrong),
      { text: "Done." },
      edit(file, stillWrong, right),
      { text: "Now it is right." },
    ];
    const { startModel } = await import(needShared(context, "tools/strict-model.mjs"));
    const server = await startModel(({ index }: { index: number }) => replies[index]);
    onTestFinished(() => server.close());
    const env = { GATEWORK_BASE_URL: server.url, GATEWORK_API_KEY: "dummy", GATEWORK_HOME: tempDir(), ...extraEnv };
    const { code, json } = await runCli(["fix", "Make the tests pass", "--api-type", apiType, "--json"], { cwd, env });

    expect(server.violations).toEqual([]);
    expect(json()).toMatchObject({ errors: [], proof_status: "passed", changes: [{ path: file }] });
    expect(code).toBe(0);
    expect(git(cwd, "show", `${json().branch}:${file}`)).toContain(right);
    expect(git(cwd, "status", "--porcelain")).toBe("");
    const proof = attested(json().proof);
    expect(proof.gates).toMatchObject([{ status: "failed" }, { status: "passed" }]);
    return { proof, lastRequest: JSON.stringify(server.requests.at(-1).body) };
  }

  // Installing takes long and is the same on every wire. One installs all, and one only what that test file needs.
  const isWhole = apiType === "anthropic-messages";
  if (isWhole || apiType === "openai-completions")
    test("a bug planted in a clone of this repository", async (context) => {
      const bug = { file: "src/core/duration.ts", wrong: "m: 6_000,", stillWrong: "m: 600,", right: "m: 60_000," };
      const env = needPackages(context);
      const cwd = tempDir();
      git(cwd, "clone", "-q", projectRoot, ".");
      // One real test file keeps this quick.
      const scripts = { test: "vitest run --project unit src/core/duration.test.ts" };
      const whole = { ...readJson(join(cwd, "package.json")), scripts };
      const devDependencies = Object.fromEntries(NEEDED.map((name) => [name, whole.devDependencies[name]]));
      writeFiles(cwd, {
        "package.json": JSON.stringify(
          isWhole ? whole : { name: whole.name, type: "module", scripts, devDependencies },
        ),
        [bug.file]: readFileSync(join(cwd, bug.file), "utf8").replace(bug.right, bug.wrong),
      });
      const relock = ["install", "--package-lock-only", "--no-audit", "--loglevel=error"];
      if (!isWhole) execFileSync("npm", relock, { cwd, env: { ...process.env, ...env } });
      git(cwd, "commit", "-qam", "Plant a bug");

      const { proof, lastRequest } = await fix(context, cwd, bug, env);
      expect(proof.setup).toMatchObject([{ command: expect.stringMatching(/^npm ci/), exit_code: 0 }]);
      expect(lastRequest).toContain("AssertionError");
    });

  test("a Python project", async (context) => {
    needProgram(context, "pytest");
    const cwd = tempRepo({
      "pytest.ini": "[pytest]\npythonpath = .\n",
      "dates.py": "def is_leap(year):\n    return year % 4 == 0\n",
      "tests/test_dates.py":
        "from dates import is_leap\n\n\ndef test_centuries():\n    assert not is_leap(1900)\n    assert is_leap(2000)\n",
    });
    const { proof, lastRequest } = await fix(context, cwd, {
      file: "dates.py",
      wrong: "year % 4 == 0",
      stillWrong: "year % 4 == 0 and year % 100 != 0",
      right: "year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)",
    });
    expect(proof.gates[1].evidence.commands).toMatchObject([
      { command: expect.stringContaining("pytest"), exit_code: 0 },
    ]);
    expect(lastRequest).toContain("test_centuries");
  });
});
