import { type Context, newTally, Outline, type Status, type Tally } from "../tally.js";
import { setAsideFile } from "./node-file.js";

interface Result {
  readonly indent: number;
  readonly name: string;
  readonly status: Status;
}

const RESULT = /^( *)([✔✖﹣⚠▶]) (.*)$/;
const TIMING = / \([\d.]+ms\)( # .*)?$/;
const TOTAL = /^ℹ (tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) (\d{1,9})(?:\.\d+)?$/;

/** The `spec` reporter of node:test, which is the default from Node 23. */
export function readNodeSpec(lines: readonly string[], context: Context): Tally[] {
  const tallies: Tally[] = [];
  let results: Result[] = [];
  let totals = new Map<string, number>();
  let previous = "";
  for (const line of lines) {
    const [, word, count] = TOTAL.exec(line) ?? [];
    // After the summary, each failure is repeated beneath its location.
    const result = previous.startsWith("test at ") ? undefined : readResult(line);
    previous = line;
    if (result) results.push(result);
    // A total that a test prints must not take the place of a failure.
    if (word) totals.set(word, Math.max(Number(count), /^(fail|cancelled)$/.test(word) ? (totals.get(word) ?? 0) : 0));
    if (word !== "duration_ms") continue;
    tallies.push(tallyOf(results, totals, context));
    results = [];
    totals = new Map();
  }
  return tallies;
}

function readResult(line: string): Result | undefined {
  const [, indent = "", mark, rest = ""] = RESULT.exec(line) ?? [];
  const timing = TIMING.exec(rest);
  if (!mark || (!timing && (mark === "▶" || mark === "✔" || rest === "failing tests:"))) return undefined;
  const status = mark === "﹣" || mark === "⚠" || timing?.[1] ? "skipped" : mark === "✖" ? "failed" : "passed";
  return { indent: indent.length, name: rest.slice(0, timing?.index).replace(/ # (?:SKIP|TODO)$/, ""), status };
}

function tallyOf(results: readonly Result[], totals: ReadonlyMap<string, number>, { dir }: Context): Tally {
  const total = (word: string): number => totals.get(word) ?? 0;
  const tally = newTally("node:test");
  tally.passed = total("pass");
  tally.failed = total("fail") + total("cancelled");
  tally.skipped = total("skipped") + total("todo");
  // This reporter does not mark what tests print, so a line too many spoils the list.
  tally.isNamed = results.length === total("tests") + total("suites");
  const outline = new Outline();
  for (const [index, { indent, name, status }] of [...results.entries()].reverse()) {
    const id = outline.enter(indent, name);
    // A suite looks just like a test with subtests, so neither is listed.
    if ((results[index - 1]?.indent ?? 0) > indent) continue;
    if (indent === 0 && setAsideFile(tally, name, status, dir)) tally[status] = Math.max(0, tally[status] - 1);
    else tally.tests.push({ id, status });
  }
  tally.tests.reverse();
  return tally;
}
