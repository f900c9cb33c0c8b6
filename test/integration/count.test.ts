import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import {
  compareWithBaseline,
  failureSignature,
  readTestReport,
  reportingEnv,
  turnedGreen,
} from "../../src/proof/count/report.js";
import { type Files, tempDir } from "../support/files.js";
import { needProgram, projectRoot } from "../support/needs.js";

/** What became of the second of a project's two tests. */
type State = "red" | "green" | "skipped" | "vanished" | "exit" | "broken";

const javascript =
  (header: string) =>
  (state: State): Files => ({
    "package.json": "{}",
    "a.test.js": `${header}
      ${{ exit: "process.exit(0);", broken: 'require("./missing");' }[state as string] ?? ""}
      describe("sums", () => {
        it("first", () => console.log("hello"));
        ${state === "vanished" ? "" : `it${state === "skipped" ? ".skip" : ""}("second", () => { if (${state === "red"}) throw new Error("no"); });`}
      });`,
  });
const nodeTest = javascript('const { describe, it } = require("node:test");');

const python = (state: State): Files => ({
  "test_a.py": `import os, unittest
${{ exit: "os._exit(0)", broken: "import missing" }[state as string] ?? ""}
class T(unittest.TestCase):
    def test_first(self): print("hello", flush=True)
    ${state === "skipped" ? '@unittest.skip("later")' : ""}
    ${state === "vanished" ? "" : `def test_second(self): assert ${state === "red" ? "False" : "True"}`}
`,
});

const go = (state: State): Files => ({
  "go.mod": "module m\ngo 1.19\n",
  "a_test.go": `package m
import ("os"; "testing")
func init() { if ${state === "exit"} { os.Exit(0) } }
func Test_first(t *testing.T) { print("hello") }
${state === "vanished" ? "" : `func Test_second(t *testing.T) { ${{ red: "t.Fail()", skipped: "t.Skip()", broken: "missing()" }[state as string] ?? ""} }`}`,
});

const rust = (state: State): Files => ({
  "Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n',
  "src/lib.rs": `#[test] fn first() { println!("hello") }
${state === "skipped" ? "#[ignore]" : ""}
${state === "vanished" ? "" : `#[test] fn second() { ${{ red: "panic!()", exit: "std::process::exit(0)", broken: "missing()" }[state as string] ?? ""} }`}`,
});

const vitest = `node ${JSON.stringify(join(projectRoot, "node_modules/vitest/vitest.mjs"))} run --globals`;

const RUNNERS: [command: string, project: (state: State) => Files, isNamed: boolean][] = [
  ["node --test", nodeTest, true],
  ["node --test --test-reporter=spec", nodeTest, true],
  ["node-22 --test", nodeTest, true],
  ["node-24 --test", nodeTest, true],
  ["node-24 --test --test-reporter=junit --test-reporter-destination=junit.xml", nodeTest, true],
  [vitest, javascript(""), false],
  [`${vitest} --reporter=verbose`, javascript(""), true],
  [`${vitest} --reporter=junit --outputFile=junit.xml`, javascript(""), true],
  ["jest --verbose", javascript(""), true],
  ["mocha a.test.js", javascript(""), false],
  ["pytest", python, true],
  ["pytest -q -s", python, true],
  ["python3 -m unittest -v", python, true],
  ["python3 -m unittest", python, false],
  ["go test ./...", go, true],
  ["go test -json ./...", go, true],
  ["cargo test", rust, true],
];

test.for(
  RUNNERS.map(([command, project, isNamed]) => ({
    name: command.replace(vitest, "vitest"),
    command,
    project,
    isNamed,
  })),
)("$name", ({ command, project, isNamed }, context) => {
  needProgram(context, command.split(" ", 1).join(""));
  const run = (state: State) => {
    const dir = tempDir(project(state));
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("VITEST"));
    const env = reportingEnv({
      ...Object.fromEntries(inherited),
      CI: "true",
      CLAUDECODE: "1",
    });
    const { status, stdout } = spawnSync("sh", ["-c", `${command} 2>&1`], {
      cwd: dir,
      env,
      encoding: "utf8",
      timeout: 240_000,
    });
    const junit = command.includes("junit.xml") ? [readFileSync(join(dir, "junit.xml"), "utf8")] : [];
    const output = stripVTControlCharacters(stdout);
    return { status, output, report: readTestReport({ command, output, dir, junit }) };
  };
  const red = run("red");
  expect(red.report, red.output).toMatchObject({ passed: 1, failed: 1, skipped: 0, unfinished: [] });
  expect(failureSignature(run("red").report)).toBe(failureSignature(red.report));

  const green = run("green");
  expect(green.report, green.output).toMatchObject({ passed: 2, failed: 0, skipped: 0 });
  expect(compareWithBaseline(green.report, red.report, command)).toEqual({ fatal: [], lost: [] });
  expect(turnedGreen(red.report, green.report)).toEqual(isNamed ? [expect.stringContaining("second")] : null);

  const broken = run("broken");
  expect(broken.report, broken.output).toMatchObject({ passed: 0, failed: 1 });
  expect(compareWithBaseline(green.report, broken.report, command)).toEqual({ fatal: [], lost: [] });
  if (isNamed) expect(turnedGreen(broken.report, green.report), broken.output).toHaveLength(2);

  for (const state of ["skipped", "vanished"] as const) {
    const { report, output } = run(state);
    expect(report, output).toMatchObject({ passed: 1, failed: 0, skipped: state === "skipped" ? 1 : 0 });
    const lost = [expect.stringContaining(isNamed ? "second" : "fell from 2")];
    expect(compareWithBaseline(report, red.report, command)).toEqual({ fatal: [], lost });
  }

  const exit = run("exit");
  expect(compareWithBaseline(exit.report, red.report, command).fatal, exit.output).not.toEqual([]);
});
