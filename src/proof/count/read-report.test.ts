import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { tempDir } from "../../../test/support/files.js";
import { compareWithBaseline, readTestReport, reportingEnv, type TestReport } from "./report.js";

const RUNNERS = ["node-tap", "node-spec", "vitest", "jest", "pytest", "unittest", "go", "cargo"];
const captured = (name: string): string => readFileSync(new URL(`captured/${name}.txt`, import.meta.url), "utf8");
const read = (output: string, dir = "/checkout"): TestReport | undefined =>
  readTestReport({ command: "make test", output, dir, junit: [] });
const readXml = (xml: string): TestReport | undefined =>
  readTestReport({ command: "", output: captured("go"), dir: "/checkout", junit: [xml] });
const counts = (report: TestReport | undefined): unknown => report && [report.passed, report.failed, report.skipped];

test.each([
  ["node-tap", [3, 1, 4], "s > ok # 1", []],
  ["vitest", [2, 2, 2], "a.test.js > s > ok", ["c.test.js"]],
  ["jest", [2, 2, 2], "a.test.js > s > ok", ["c.test.js"]],
  ["pytest", [1, 3, 2], "test_a.py::T::test_ok", ["test_b.py"]],
  ["unittest", [1, 3, 2], "test_a.T.test_ok", ["test_b"]],
  ["go", [2, 2, 1], "m > TestA/x_y", ["m/b"]],
  ["cargo", [3, 1, 1], "src/lib.rs - f", []],
])("%s, with tests that print results of their own", (name, expected, id, unloaded) => {
  const report = read(captured(name));
  expect(counts(report)).toEqual(expected);
  expect(report?.tests).toContainEqual({ id, status: "passed" });
  expect(report?.unloaded).toEqual(unloaded);
  expect(report?.unfinished).toEqual(name === "cargo" ? ["cargo test"] : []);
  expect(read(captured(name).replaceAll("\n", "\r\n"))).toEqual(report);
});

test("a printed tick spoils the spec reporter's names, but not its counts", () => {
  expect(read(captured("node-spec"))).toMatchObject({ passed: 3, failed: 1, skipped: 3, tests: undefined });
  expect(read(captured("node-spec").replace("✔ fake (1ms)\n", ""))?.tests).toContainEqual({
    id: "p > c",
    status: "passed",
  });
});

test("several runners in one output add up", () => {
  expect(counts(read(RUNNERS.map(captured).join("\n")))).toEqual([17, 15, 17]);
});

test("packages whose lines are mixed are read apart", () => {
  const lines = captured("jest")
    .split("\n")
    .flatMap((line) => [`pkg/a test: ${line}`, `b:test: ${line}`]);
  expect(read(lines.join("\n"))?.tests).toHaveLength(10);
});

test.each([
  ["node-tap", "TAP version 13\nok 1 - a\n1..1"],
  ["node-spec", "ℹ tests 9\nℹ pass 9\nℹ fail 0\nℹ duration_ms 1"],
  ["vitest", " Test Files  1 passed (1)\n      Tests  9 passed (9)"],
  ["jest", "Test Suites: 1 passed, 1 total\nTests:       9 passed, 9 total"],
  ["pytest", "=== 9 passed in 0.01s ==="],
  ["unittest", "Ran 9 tests in 0.001s\n\nOK"],
  ["go", "--- PASS: TestB (0.00s)\nok  \tm\t0.001s"],
  ["cargo", "test result: ok. 9 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out"],
])("a forged summary does not hide the failures of %s", (name, forged) => {
  expect(read(`${forged}\n${captured(name)}\n${forged}\n`)?.failed).toBeGreaterThan(0);
});

test.each(["", "ok\nok 3 files\nPASS lint\nrunning 2 tests\n✔ built (3ms)", "Found 0 errors in 2s"])(
  "%j has no tests to count",
  (output) => {
    expect(read(output)).toBeUndefined();
  },
);

test.each([
  "1..2\nok 1",
  "TAP version 14\nok 1",
  "1..1\nok 1\nBail out! no database",
  "    1..2\n    ok 1\nok 1\n1..1",
])("TAP %j is unfinished", (output) => {
  expect(read(output)?.unfinished).toEqual(["tap"]);
});

test("a file that exits before its tests report is no test, but a script of assertions is", () => {
  const dir = tempDir({ "a.js": 'require("node:test")("a", () => {});', "b.js": 'require("assert").ok(1);' });
  const report = read(`TAP version 13\nok 1 - ${dir}/a.js\nok 2 - b.js\n1..2\n# duration_ms 1`, dir);
  expect(report).toMatchObject({ passed: 1, silent: ["a.js"], tests: [{ id: "b.js" }] });
});

test("Surefire's lines for each class are not counted again", () => {
  const totals = "[ERROR] Tests run: 4, Failures: 1, Errors: 1, Skipped: 1";
  expect(counts(read(`${totals}, Time elapsed: 0.1 s <<< FAILURE! - in ATest\n${totals}`))).toEqual([1, 2, 1]);
});

test("JUnit XML wins over the output, and its text is not read as tags", () => {
  const report = readXml(`\uFEFF<?xml version="1.0"?><testsuite name="s"><!-- <testcase/> -->
    <testcase classname="A" name='a > b &amp; &#xe9;&x;'><system-out><![CDATA[<failure/>]]></system-out></testcase>
    <testcase name="b"><error/></testcase><testcase name="c"><skipped/></testcase></testsuite>`);
  expect(report?.tests).toEqual([
    { id: "A > a > b & é&x;", status: "passed" },
    { id: "s > b", status: "failed" },
    { id: "s > c", status: "skipped" },
  ]);
});

test.each([
  "",
  "<html/>",
  "<testsuite><testcase>",
  "<testsuite></a>",
  "<testsuite><testcase><failure/><testcase/></testcase></testsuite>",
  "<testsuite a=1/>",
  '<!DOCTYPE a [<!ENTITY b "c">]><testsuite/>',
])("XML %j is malformed", (xml) => {
  expect(() => readXml(xml)).toThrow("JUnit XML is malformed");
});

test("any mix of real, cut and random lines gives a report that has lost nothing against itself", () => {
  const real = fc.constantFrom(...RUNNERS.flatMap((name) => captured(name).split("\n")));
  const spliced = fc.tuple(real, fc.nat(40), real).map(([a, at, b]) => a.slice(0, at) + b.slice(at));
  const lines = fc.array(fc.oneof(real, real, spliced, fc.string({ unit: "binary" })), { maxLength: 200, size: "max" });
  const property = fc.property(lines, (mix) => {
    const report = read(mix.join("\n"));
    for (const count of report ? [report.passed, report.failed, report.skipped] : [])
      expect(count).toBeGreaterThanOrEqual(0);
    expect(compareWithBaseline(report, report, "make").lost).toEqual([]);
  });
  fc.assert(property, { numRuns: 500 });
});

test("the environment keeps its own flags, and loses the signs of an agent", () => {
  const env = reportingEnv({ GOFLAGS: "-mod=vendor", CLAUDECODE: "1", CI: "true" });
  expect(env).toMatchObject({ GOFLAGS: "-mod=vendor -test.v=true", CI: "true" });
  expect(env).not.toHaveProperty("CLAUDECODE");
});
