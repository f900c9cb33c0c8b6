import { NESTING, newTally, numberBefore, type Status, summarised, type Tally } from "../tally.js";

const MARKS: Readonly<Record<string, Status>> = { "✓": "passed", "×": "failed", "↓": "skipped", "□": "skipped" };
const NOTE = / (?:\d+ms|\((?:retry|repeat) x\d+\)|\d+ MB heap used)$/;

/** Only the verbose reporter names every test. */
export function readVitest(lines: readonly string[]): Tally[] {
  const tallies: Tally[] = [];
  let tally = newTally("vitest");
  let failures = new Set<string>();
  let isRunning = false;
  let isPrinted = false;
  let hasFiles = false;
  for (const line of lines) {
    // What a test prints comes under a heading, and ends with an empty line.
    isPrinted = line !== "" && (isPrinted || (isRunning && /^std(?:out|err) \| /.test(line)));
    if (isPrinted) continue;
    const status = line[0] === " " && line[2] === " " ? MARKS[line.charAt(1)] : undefined;
    const isSummary = /^ +Tests {2}(?:\d|no tests)/.test(line) && hasFiles;
    hasFiles ||= line.startsWith(" Test Files  ");
    if (/^ RUN {2}v\d/.test(line)) {
      if (isRunning) tallies.push({ ...tally, isUnfinished: true });
      isRunning = true;
      tally = newTally("vitest");
    } else if (status && line.includes(NESTING)) tally.tests.push({ id: nameOf(line.slice(3), status), status });
    else if (line.startsWith(" FAIL  ")) failures.add(line.slice(7));
    else if (isSummary || line.startsWith("No test files found, exiting")) {
      tallies.push(finish(tally, failures, line));
      tally = newTally("vitest");
      failures = new Set();
      isRunning = false;
    }
  }
  // A custom reporter may print the banner and no summary, but then no results either.
  return isRunning && tally.tests.length > 0 ? [...tallies, { ...tally, isUnfinished: true }] : tallies;
}

function nameOf(text: string, status: Status): string {
  let name = text;
  for (let notes = 0; notes < 4; notes++) name = name.replace(NOTE, "");
  return status === "skipped" ? name.replace(/ \[[^[\]]*\]$/, "") : name;
}

function finish(tally: Tally, failures: ReadonlySet<string>, summary: string): Tally {
  const isVerbose = tally.tests.length > 0;
  for (const failure of failures) {
    if (failure.endsWith(" ]")) tally.unloaded.push(failure.split(" [ ", 1).join(""));
    else if (!isVerbose) tally.tests.push({ id: failure, status: "failed" });
  }
  const skipped = numberBefore(summary, "skipped", "todo");
  const expected = numberBefore(summary, "expected");
  const passed = numberBefore(summary, "passed");
  // An expected failure has the tick of a pass in the list.
  const checked = summarised(tally, { passed: passed + expected, failed: numberBefore(summary, "failed"), skipped });
  return {
    ...checked,
    passed,
    skipped: skipped + expected,
    isNamed: checked.isNamed && (isVerbose || !checked.failed),
  };
}
