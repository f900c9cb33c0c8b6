import { indentOf, nested, newTally, numberBefore, Outline, type Status, summarised, type Tally } from "../tally.js";

const MARKS: Readonly<Record<string, Status>> = { "✓": "passed", "✕": "failed", "○": "skipped", "✎": "skipped" };

/** Jest names every test with `--verbose`, or when there is only one file. */
export function readJest(lines: readonly string[]): Tally[] {
  const tallies: Tally[] = [];
  let tally = newTally("jest");
  let file = "";
  // A file's tree of tests lasts from its heading to the first empty line.
  let outline: Outline | undefined;
  let hasSuites = false;
  for (const line of lines) {
    const text = line.trimStart();
    const heading = /^ ?(?:PASS|FAIL) +(?:\.\/)?(\S.*)$/.exec(line)?.[1];
    const isSummary = /^Tests: +\d/.test(line) && hasSuites;
    hasSuites ||= line.startsWith("Test Suites: ");
    if (heading) {
      file = heading.replace(/ \(\d[^()]*\)$/, "");
      outline = new Outline();
    } else if (isSummary || line.startsWith("No tests found, exiting")) {
      const count = (...words: string[]): number => numberBefore(line, ...words);
      tallies.push(
        summarised(tally, { passed: count("passed"), failed: count("failed"), skipped: count("skipped", "todo") }),
      );
      tally = newTally("jest");
    } else if (line === "  ● Test suite failed to run") tally.unloaded.push(file);
    else if (/^ {2}● +process\.exit called with/.test(line)) tally.isUnfinished = true;
    else if (outline && line.startsWith("  ") && !text.startsWith("●")) {
      const status = MARKS[text.charAt(0)];
      const name = status
        ? text.slice(2).replace(status === "skipped" ? /^(?:skipped|todo) / : / \([\d.]+ m?s\)$/, "")
        : text;
      const id = nested(file, outline.enter(indentOf(line), name));
      if (status) tally.tests.push({ id, status });
    } else outline = undefined;
  }
  return tally.isUnfinished ? [...tallies, tally] : tallies;
}
