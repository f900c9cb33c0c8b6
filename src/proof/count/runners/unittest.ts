import { countOf, type NamedTest, newTally, type Status, type Tally } from "../tally.js";

const TEST = /^([^\s()]+) \(([^\s()]+)\)/;
const OUTCOME = /(?:^| \.\.\. )(ok$|FAIL$|ERROR$|skipped ['"]|expected failure$|unexpected success$)/;
const FIXTURE = /^(?:setUp|tearDown)(?:Class|Module)$/;

interface Run {
  /** A test that gives no outcome passed, unless the list of failures has it: its own output can bury the word. */
  readonly tests: { id: string; status: Status }[];
  readonly failures: Set<string>;
  readonly unloaded: Set<string>;
  importErrors: number;
  ran?: number;
}

/** Names come with `-v`, or Django's `-v 2`. */
export function readUnittest(lines: readonly string[]): Tally[] {
  const tallies: Tally[] = [];
  const begin = (): Run => ({ tests: [], failures: new Set(), unloaded: new Set(), importErrors: 0 });
  let run = begin();
  let running: Run["tests"][number] | undefined;
  for (const [index, line] of lines.entries()) {
    const failure = /^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (.*)/.exec(line)?.[1];
    const ran = /^Ran (\d{1,9}) tests? in [\d.]+s$/.exec(line)?.[1];
    if (ran) run.ran = Number(ran);
    else if (run.ran !== undefined && /^(?:OK|FAILED|NO TESTS RAN)(?: \(.*\))?$/.test(line)) {
      tallies.push(tallyOf(run, run.ran, line));
      run = begin();
      running = undefined;
    } else if (tallies.length > 0 && /^FAILED \((?:failures|errors)=\d/.test(line)) {
      // A printed "OK" came between this and its count.
      tallies.push(tallyOf(begin(), 0, line));
    } else if (failure && lines[index - 1]?.startsWith("=====")) readFailure(run, failure);
    else if (run.failures.size + run.unloaded.size === 0) {
      // A test with a docstring takes two lines.
      const isStart =
        TEST.test(line) && (line.includes(") ...") || (line.endsWith(")") && lines[index + 1]?.includes(" ...")));
      if (isStart) {
        const id = idOf(line);
        running = id === undefined ? undefined : { id, status: "passed" };
        if (running) run.tests.push(running);
      }
      const outcome = line.startsWith(" ") ? undefined : OUTCOME.exec(line)?.[1];
      if (running && outcome)
        running.status = outcome === "ok" ? "passed" : /^(?:skip|exp)/.test(outcome) ? "skipped" : "failed";
    }
  }
  if (run.tests.length === 0 || !running?.id.includes(".test")) return tallies;
  return [...tallies, { ...newTally("unittest"), isUnfinished: true }];
}

/** `undefined` for what unittest lists like a test, but is a fixture or a module. */
function idOf(text: string): string | undefined {
  const [, name = "", where = ""] = TEST.exec(text) ?? [];
  if (FIXTURE.test(name) || where.startsWith("unittest.loader.")) return undefined;
  if (!name) return text;
  // Python 3.11 began to repeat the method's name.
  return where.endsWith(`.${name}`) ? where : `${where}.${name}`;
}

function readFailure(run: Run, text: string): void {
  const module = /^(\S+) \(unittest\.loader\./.exec(text)?.[1];
  const id = module ? undefined : idOf(text);
  if (id !== undefined) run.failures.add(id);
  else run.unloaded.add(module ?? text);
  if (module) run.importErrors++;
}

function tallyOf(run: Run, ran: number, verdict: string): Tally {
  const count = (word: string): number => Number(new RegExp(`(?:\\(|, )${word}=(\\d{1,9})`).exec(verdict)?.[1] ?? 0);
  const tests = run.tests.map(
    ({ id, status }): NamedTest => ({ id, status: run.failures.has(id) ? "failed" : status }),
  );
  const total = Math.max(0, ran - run.importErrors);
  const skipped = count("skipped") + count("expected failures");
  // The verdict counts each failed subtest, so the list of failures is the better count.
  const isUnexplained = verdict.startsWith("FAILED") && run.failures.size + run.unloaded.size === 0;
  const failed = isUnexplained ? Math.max(1, count("failures") + count("errors")) : run.failures.size;
  const tally = { ...newTally("unittest"), tests, unloaded: [...run.unloaded], skipped };
  const named = countOf(tests);
  const isNamed = tests.length > 0 && tests.length <= total + skipped && named.passed + named.failed + skipped >= total;
  if (isNamed && named.failed >= failed && named.passed + named.failed <= total)
    return { ...tally, ...named, skipped, isNamed };
  return { ...tally, passed: Math.max(0, total - failed - skipped), failed, isNamed: total === 0 };
}
