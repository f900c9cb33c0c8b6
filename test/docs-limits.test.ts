import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { runInThisContext } from "node:vm";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { parseDuration } from "../src/core/duration.js";
import { pageOf } from "./support/manual.js";
import { projectRoot } from "./support/needs.js";

const read = (path: string): string => readFileSync(join(projectRoot, path), "utf8");

const SOURCES: Record<string, { figures?: string[]; tests?: string[] }> = parse(read("test/support/limits.yaml"));
const ROWS = pageOf("docs/limits.md", read("docs/limits.md"))
  .tokens.filter((token) => token.type === "table")
  .flatMap(({ header, rows }) =>
    rows.map(([what, limit]) => ({ what: what.text, limit: header[1].text === "Limit" ? limit.text : "" })),
  );

const UNITS: Record<string, number> = {
  ...{ KB: 1e3, MB: 1e6, KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30 },
  ...{ s: 1000, minute: 60_000, hour: 3_600_000, day: 86_400_000 },
  ...{ million: 1e6, "%": 0.01 },
};
const FIGURE = new RegExp(String.raw`(\d+(?:,\d{3})*) ?(?:(${Object.keys(UNITS).join("|")})s?(?!\w))?`, "g");

/** In bytes, milliseconds or things. */
const figuresIn = (text: string): number[] =>
  [...text.matchAll(FIGURE)].map(([, digits, unit]) => Number(digits.replaceAll(",", "")) * (UNITS[unit] ?? 1));

const SUM = /"(\d+[smhd])"|(?<!\w)\d[\d_.e]*(?: (?:\*\*?|<<|-) \d[\d_]*)*/;

/** Most of the constants are private to their files, so they are read from the text. */
function constantAt(source: string): number | undefined {
  const [, file, anchor, formula = "n"] = /^(\S+) (.*?)(?: => (.*))?$/.exec(source) ?? [];
  const marker = /^[A-Z_]+$/.test(anchor) ? new RegExp(`const ${anchor}\\b`) : anchor;
  const [sum, duration] =
    read(file)
      .split(marker)
      .slice(1)
      .map((rest) => SUM.exec(rest.split("\n", 1)[0]))
      .find(Boolean) ?? [];
  return sum && runInThisContext(`((n) => ${formula})(${duration ? parseDuration(duration) : sum})`);
}

function isTest(citation: string): boolean {
  const [, file, title = ""] = /^(\S+) ?(.*)$/.exec(citation) ?? [];
  return existsSync(join(projectRoot, file)) && read(file).includes(title);
}

test("each row of the page is listed once, with its sources", () => {
  expect(ROWS.map(({ what }) => what)).toEqual(Object.keys(SOURCES));
});

test("every figure of every limit is the source's", () => {
  const stated = ROWS.map(({ what, limit }) => [what, ...figuresIn(limit)].join(" | "));
  expect(stated).toEqual(ROWS.map(({ what }) => [what, ...(SOURCES[what]?.figures ?? []).map(constantAt)].join(" | ")));
});

test("every test that is cited exists, and only these limits have none", () => {
  const entries = Object.entries(SOURCES);
  expect(entries.flatMap(([, { tests = [] }]) => tests).filter((citation) => !isTest(citation))).toEqual([]);
  expect(entries.filter(([, { tests }]) => !tests).map(([what]) => what)).toEqual([
    "Tries at a cluster's step",
    "A cluster run's tasks at once",
  ]);
});

test("a wrong unit, a constant that is gone and a test that is gone are noticed", () => {
  expect(figuresIn("5 MB, 5 MiB, 2 minutes, 1,000 steps")).toEqual([5e6, 5 << 20, 120_000, 1000]);
  expect(constantAt("src/core/duration.ts MAX_GONE")).toBeUndefined();
  expect(["test/gone.test.ts", "test/docs.test.ts a title that is gone"].filter(isTest)).toEqual([]);
});
