// Any suite, written out as each runner would, and then as a crash or a talkative test would leave it.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { anywhere, damagedText, runs, unlessRefused } from "../../../test/support/damage.js";
import { GateworkError } from "../../core/errors.js";
import { compareWithBaseline, readTestReport, type TestReport } from "./report.js";
import { countOf, type NamedTest, type Status } from "./tally.js";

type Suite = readonly NamedTest[];

const pick = (status: Status, passed: string, failed: string, skipped: string) => ({ passed, failed, skipped })[status];
const word = (id: string) => `t_${id.replace(/\W/g, "_")}`;
const failedIn = (suite: Suite) => suite.filter(({ status }) => status === "failed");
const summary = (suite: Suite, joint: string) =>
  Object.entries(countOf(suite))
    .flatMap(([status, count]) => (count > 0 ? `${count} ${status}` : []))
    .join(joint);
const entity = (text: string) => text.replace(/[<&"]/g, (mark) => `&#${mark.charCodeAt(0)};`);

const OUTPUTS: Record<string, (suite: Suite, counts: Record<Status, number>) => string[]> = {
  tap: (suite) => [
    "TAP version 14",
    ...suite.map(({ id, status }, at) => {
      const name = id.replace(/[\\#]/g, "\\$&");
      return `${pick(status, "ok", "not ok", "ok")} ${at + 1} - ${name}${pick(status, "", "", " # SKIP")}`;
    }),
    `1..${suite.length}`,
  ],
  node: (suite, { passed, failed, skipped }) => [
    ...suite.map(({ id, status }) => `${pick(status, "✔", "✖", "﹣")} ${id} (1.5ms)${pick(status, "", "", " # SKIP")}`),
    ...Object.entries({ tests: suite.length, pass: passed, fail: failed, skipped, duration_ms: 9 }).map(
      ([name, count]) => `ℹ ${name} ${count}`,
    ),
  ],
  vitest: (suite) => [
    " RUN  v4.1.0 /x",
    ...suite.map(
      ({ id, status }) => ` ${pick(status, "✓", "×", "↓")} a.test.js > ${id}${pick(status, " 1ms", "", "")}`,
    ),
    " Test Files  1 passed (1)",
    `      Tests  ${summary(suite, " | ")} (${suite.length})`,
  ],
  jest: (suite) => [
    "PASS ./a.test.js",
    ...suite.map(({ id, status }) => `  ${pick(status, "✓", "✕", "○ skipped")} ${id}`),
    "",
    "Test Suites: 1 passed, 1 total",
    `Tests:       ${summary(suite, ", ")}, ${suite.length} total`,
  ],
  pytest: (suite) => [
    "=== test session starts ===",
    ...suite.map(({ id, status }) => `test_a.py::test[${id}] ${status.toUpperCase()}   [ 50%]`),
    `=== ${summary(suite, ", ")} in 0.01s ===`,
  ],
  unittest: (suite, { failed, skipped }) => [
    ...suite.map(({ id, status }) => `${word(id)} (a.T.${word(id)}) ... ${pick(status, "ok", "FAIL", "skipped 'x'")}`),
    ...failedIn(suite).flatMap(({ id }) => ["=".repeat(70), `FAIL: ${word(id)} (a.T.${word(id)})`]),
    `Ran ${suite.length} tests in 0.001s`,
    `${failed > 0 ? `FAILED (failures=${failed}, ` : "OK ("}skipped=${skipped})`,
  ],
  go: (suite, { failed }) => [
    ...suite.flatMap(({ id, status }) => [
      `=== RUN   ${word(id)}`,
      `--- ${pick(status, "PASS", "FAIL", "SKIP")}: ${word(id)} (0.00s)`,
    ]),
    ...(failed > 0 ? ["FAIL", "FAIL\tm\t0.1s"] : ["PASS", "ok  \tm\t0.1s"]),
  ],
  cargo: (suite, { passed, failed, skipped }) => [
    `running ${suite.length} tests`,
    ...suite.map(({ id, status }) => `test ${word(id)} ... ${pick(status, "ok", "FAILED", "ignored")}`),
    `test result: ${failed > 0 ? "FAILED" : "ok"}. ${passed} passed; ${failed} failed; ${skipped} ignored; 0 filtered out`,
  ],
  mocha: (suite, { passed, failed, skipped }) => [
    ...suite.map(({ id, status }) => `    ${pick(status, "✔", "1)", "-")} ${id}`),
    `  ${passed} passing (3ms)`,
    `  ${skipped} pending`,
    `  ${failed} failing`,
  ],
  maven: (suite, { failed, skipped }) => [
    `[INFO] Tests run: ${suite.length}, Failures: ${failed}, Errors: 0, Skipped: ${skipped}`,
  ],
  junit: (suite, { failed }) => [
    `<testsuite name="s" failures="${failed}">`,
    ...suite.map(
      ({ id, status }) => `<testcase name="${entity(id)}">${pick(status, "", "<failure/>", "<skipped/>")}</testcase>`,
    ),
    "</testsuite>",
  ],
};

/** What the readers look for, so that a name or a stray line may be taken for it. */
const PIECES = [
  ...[..."ab é日1#[](){}<>&\"'\\:-✓✔", " > ", "::", " ... ", " - ", "ok", "not ok", "FAIL", " PASSED", " FAILED "],
  ...[" # SKIP", " # TODO", " (2ms)", "1..1", "Bail out!", "9 passed", "<failure/>", "__proto__"],
];
const text = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 4 });
const suites = fc
  .array(fc.tuple(text, fc.constantFrom<Status>("passed", "passed", "failed", "skipped")), { minLength: 1 })
  .map((tests): Suite => tests.map(([name, status], at) => ({ id: `t${at} ${name}`.trim(), status })));

describe.each(Object.entries(OUTPUTS))("%s", (runner, write) => {
  const textOf = (suite: Suite) => write(suite, countOf(suite)).join("\n");
  const read = (output: string) =>
    readTestReport({ command: "cargo test", output, dir: "/nowhere", junit: runner === "junit" ? [output] : [] });
  const passes = (output: string, baseline: TestReport | undefined) => {
    const found = unlessRefused(() => compareWithBaseline(read(output), baseline, "make"), GateworkError);
    return found?.fatal.length === 0 && found.lost.length === 0;
  };

  test("the counts are right, whatever the tests are called", () => {
    const holds = fc.property(suites, (suite) => {
      expect(read(textOf(suite))).toMatchObject({ ...countOf(suite), unfinished: [], unloaded: [] });
    });
    fc.assert(holds, runs(60));
  });

  test("a failure is not hidden by lines that tests print", () => {
    const others = suites.map((suite) => textOf(suite.map(({ id }) => ({ id, status: "passed" }))).split("\n"));
    const noise = fc.oneof(
      text,
      fc.tuple(others, anywhere).map(([lines, at]) => lines[at % lines.length] ?? ""),
    );
    const holds = fc.property(suites, fc.array(fc.tuple(anywhere, noise), { maxLength: 3 }), (suite, added) => {
      const lines = textOf([...suite, { id: "last", status: "failed" }]).split("\n");
      for (const [at, line] of added) lines.splice(at % lines.length, 0, line);
      expect(passes(lines.join("\n"), undefined) && read(lines.join("\n")) !== undefined).toBe(false);
    });
    fc.assert(holds, runs(60));
  });

  test("a run that ends before its last test has not passed", () => {
    const holds = fc.property(suites, anywhere, (suite, at) => {
      const passing = suite.map(({ id }): NamedTest => ({ id, status: "passed" }));
      const whole = textOf([...passing, { id: "zz", status: "passed" }]);
      expect(passes(whole, read(whole))).toBe(true);
      expect(passes(whole.slice(0, at % Math.max(1, whole.lastIndexOf("zz"))), read(whole))).toBe(false);
    });
    fc.assert(holds, runs(40));
  });
});

test.each([
  ["jest", "Test Suites: 1 failed, 1 total\nTests:       1 passed, 1 total\nTests:       1 failed, 1 total"],
  ["vitest", " Test Files  1 failed (1)\n      Tests  1 passed (1)\n      Tests  1 failed (1)"],
  ["node:test", "ℹ pass 1\nℹ fail 1\nℹ fail 0\nℹ duration_ms 1"],
  ["unittest", "Ran 1 test in 0.001s\nOK\nFAILED (failures=1)"],
])("a line that is printed in the middle of the summary of %s hides no failure", (_, output) => {
  expect(readTestReport({ command: "", output, dir: "/nowhere", junit: [] })?.failed).toBe(1);
});

const readXml = (xml: string) => readTestReport({ command: "", output: "", dir: "/nowhere", junit: [xml] });

test.each([
  ["beside a skipped case", '<testsuite errors="1"><testcase/><testcase><skipped/></testcase></testsuite>'],
  ["outside any case", "<testsuite><testcase/><error/></testsuite>"],
  ["in an attribute", '<testsuite><testcase/><testcase status="fail"/></testsuite>'],
])("a JUnit failure %s counts", (_, xml) => {
  expect(readXml(xml)).toMatchObject({ passed: 1, failed: 1 });
});

test("damaged JUnit XML is refused, or still fails while it has a <failure>", () => {
  const xml = `<?xml version="1.0"?><testsuites><testsuite name="s"><testcase name="a"/>
    <testcase name='b'><failure message="&lt;"><![CDATA[<x>]]></failure></testcase><!-- c --></testsuite></testsuites>`;
  const pieces = [..."<>/=\"'& ", "<testcase/>", "<testsuite/>", "<a>", "</a>"];
  const holds = fc.property(damagedText([xml], pieces), (damaged) => {
    const report = unlessRefused(() => readXml(damaged), GateworkError);
    const tags = damaged.replace(/<!--.*?-->|<!\[CDATA\[.*?]]>|<\?.*?\?>/gs, " ");
    if (report && tags.includes("<testcase name='b'><failure ")) expect(report.failed).toBeGreaterThan(0);
  });
  fc.assert(holds, runs(500));
});
