import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { runCli } from "./support/cli.js";
import { git, tempDir } from "./support/files.js";
import { CHECK, RED, redRepo } from "./support/red-repo.js";

const FILES = {
  "empty.md": "\uFEFF\r\n",
  "typo.yaml": "name: typo\nsteps:\n  - id: build\n    run: make\n  - id: ship\n    needs: [biuld]\n    run: make\n",
};

/** Exit 2, one line and no stack, with no model call, state or branch made. */
async function expectRefusal(args: string[], message: RegExp, env: Record<string, undefined> = {}) {
  const repo = await redRepo([], FILES);
  const { code, stdout, stderr } = await runCli(args, { cwd: repo.cwd, env: { ...repo.env, ...env } });
  expect(stderr).toMatch(message);
  expect(stderr).toMatch(/^gatework: .*\n$/);
  expect([code, stdout, repo.requests, readdirSync(repo.home)]).toEqual([2, "", [], []]);
  expect(git(repo.cwd, "branch")).toBe("* main");
}

const FIX = ["fix", "Mend add", ...CHECK];

test.each<[string, string[], RegExp]>([
  ["no check to be found", ["fix", "Mend add"], /No check found.*--check/],
  ["a misspelt flag", [...FIX, "--max-round", "2"], /Did you mean --max-rounds\?/],
  ["another command's flag", ["--toolset", "repo-edit", "check"], /has no flag --toolset/],
  ["no rounds", [...FIX, "--max-rounds", "0"], /--max-rounds.*whole number/],
  ["a time with no unit", [...FIX, "--timeout", "30"], /--timeout.*such as 90s/],
  ["a budget that cannot be kept", [...FIX, "-m", "mine", "--max-budget-usd", "1"], /No price is known for mine/],
  ["a blank check", ["check", "--check", " "], /must not be blank/],
  ["a missing issue", ["fix", "isue.md", ...CHECK], /no file isue\.md/],
  ["an empty issue", ["fix", "empty.md", ...CHECK], /task is empty/],
  ["a missing folder", [...FIX, "--cwd", "nowhere"], /nowhere does not exist/],
  ["an invalid workflow", ["run", "typo.yaml"], /typo\.yaml:6.*Did you mean "build"\?/],
  ["a missing input", ["run", "fix"], /--input task=/],
  ["a misspelt command", ["chek"], /Did you mean "check"\?/],
  ["a misspelt command before many words", ["fxi", "the", "failing", "tests"], /Did you mean "fix"\?/],
  ["another program's command", ["status"], /Did you mean "runs"\?/],
  ["the same, misspelt and with an id", ["stauts", "3f9a"], /Did you mean "runs"\?/],
  ["a workflow's file as a command", ["typo.yaml"], /Did you mean "run typo\.yaml"\?/],
  ["no task", ["fix"], /'task': what to fix, /],
  ["an input with no flag", ["run", "fix", "Mend add"], /got 2\. Give a workflow's input as --input KEY=VALUE\./],
  ["an issue's number alone", ["fix", "#12", ...CHECK], /#12 does not say what to fix.*URL/],
  ["schedules of a missing folder", ["schedules", "--cwd", "nowhere"], /nowhere does not exist/],
  ["help on a misspelt command", ["help", "fxi"], /Did you mean "fix"\?/],
  ["a misspelt toolset", ["Look around", "--toolset", "repo-readonyl"], /--toolset.*Did you mean "repo-readonly"\?/],
  ["a misspelt tool", ["Look around", "--deny", "Bsah"], /--deny: Unknown name "Bsah"\. Did you mean "Bash"\?/],
  ["an unknown API", [...FIX, "--api-type", "foo"], /--api-type.*openai-responses, gemini/],
  ["a misspelt effort", ["doctor", "--effort", "hihg"], /--effort.*Did you mean "high"\?/],
  ["a misspelt mode", [...FIX, "--permission-mode", "acceptedits"], /--permission-mode.*"acceptEdits"/],
  ["an unknown autonomy", ["Look around", "--autonomy", "wild"], /--autonomy.*supervised/],
  ["a base URL that is none", ["Look around", "--base-url", "ftp://127.0.0.1"], /--base-url/],
  ["a session id that is a path", ["Look around", "--session-id", "../x"], /--session-id.*letters/],
  ["two sessions at once", ["Look around", "--continue", "--resume", "a"], /--continue.*--resume/],
  ["a sandbox for a command that has none", ["--sandbox", "runs"], /has no flag --sandbox/],
  ["a missing image", ["Look around", "--image", "shot.png"], /--image shot\.png: There is no such file/],
  ["an image that is text", ["Look around", "--image", "typo.yaml"], /--image typo\.yaml: .*not a PNG/],
  ["a schema that is not JSON", ["Look around", "--output-schema", "typo.yaml"], /--output-schema.*JSON Schema/],
  ["a model's flag for the scripted demo", ["demo", "--effort", "low"], /Add --model/],
  ["a prompt given twice", ["Look around", "--prompt", "Look again"], /once/],
])("%s is refused", (_what, args, message) => expectRefusal(args, message));

test.each([
  ["fix", FIX],
  ["a prompt", ["Look around"]],
  ["a real demo", ["demo", "--model", "sonnet"]],
])("%s with no key names the ways to give one", (_what, args) =>
  expectRefusal(args, /ANTHROPIC_API_KEY.*GATEWORK_API_KEY.*--api-key/, {
    GATEWORK_API_KEY: undefined,
    GATEWORK_BASE_URL: undefined,
  }),
);

test("a folder outside git, and then one with no commits, is refused", async () => {
  const cwd = tempDir(RED);
  await expectRefusal([...FIX, "--cwd", cwd], /not a git repository.*git init/);
  git(cwd, "init", "-q");
  await expectRefusal([...FIX, "--cwd", cwd], /no commits/);
});

test("with --json a refusal is one document too", async () => {
  const { code, json } = await runCli(["check", "--json", "--chek", "true"], { cwd: tempDir() });
  expect([code, json()]).toEqual([2, { status: "errored", errors: [expect.stringContaining("--chek")] }]);
});

const [ODD_KEY, VENDOR_KEY] = ["dummy'0123456789abcdef", "sk-dummy-0123456789abcdef"];

test.each([
  [["Look around", `--apikey=${ODD_KEY}`], "'--apikey'"],
  [["Look around", `--api-kye ${ODD_KEY}`], "'--api-kye'"],
  [["doctor", `-k${ODD_KEY}`], "'-k'"],
  [["doctor", "--api-type", ODD_KEY], "--api-type"],
  [["run", "fix", "-i", ODD_KEY], "--input"],
  [["Look around", "--api-key", ODD_KEY, "--cwd", ODD_KEY], "[redacted]"],
  [["show", VENDOR_KEY], "[redacted]"],
])("a key in the wrong place is not repeated: %j", async (args, named) => {
  const { code, stdout, stderr } = await runCli([...args, "--json"], { cwd: tempDir(), env: { GATEWORK_DEBUG: "1" } });
  expect([code, stderr]).toEqual([2, expect.stringContaining(named)]);
  expect(stdout + stderr).not.toContain("0123456789");
});
