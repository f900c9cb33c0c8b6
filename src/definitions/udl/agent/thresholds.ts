import { suggest } from "../../../core/suggest.js";
import type { Thresholds, Vocabulary } from "../../../review/definition.js";
import type { Report } from "../report.js";
import type { ReviewerDefinition } from "./schema.js";

type Decisions = NonNullable<ReviewerDefinition["decisions"]>;
type Row = NonNullable<Decisions["thresholds"]>[number];
type Meaning = keyof Vocabulary;

const PRESETS: Readonly<Record<NonNullable<Decisions["preset"]>, Thresholds>> = {
  low_risk: { pass: 60, warn: 40 },
  quality_gate: { pass: 70, warn: 50 },
  high_stakes: { pass: 80, warn: 60 },
  security: { pass: 85, warn: 70 },
  critical: { pass: 90, warn: 80 },
};

const MEANINGS = ["positive", "conditional", "negative"] as const;
const TABLE = ["agent", "decisions", "thresholds"];

export function thresholdsOf(decisions: Decisions, words: Vocabulary, report: Report): Thresholds | undefined {
  const { preset, thresholds: table } = decisions;
  if (!table) return preset && { ...PRESETS[preset] };
  if (preset) report.unsupported(["agent", "decisions", "preset"], 'The "thresholds" table is used. Keep one of them.');

  const rows = rowsByMeaning(table, words, report);
  const floorOf = (meaning: Meaning): number | undefined => {
    const row = rows.get(meaning);
    if (row?.min_score === undefined)
      report.refuse(
        row ? [...TABLE, table.indexOf(row)] : TABLE,
        `the table needs a "min_score" for ${words[meaning]}. Add one, or use a "preset".`,
      );
    return row?.min_score;
  };
  const pass = floorOf("positive");
  const warn = rows.has("conditional") ? floorOf("conditional") : pass;
  if (pass === undefined || warn === undefined) return undefined;
  if (warn > pass)
    report.refuse(TABLE, `${words.conditional} starts at ${warn}, above ${words.positive} at ${pass}. Lower it.`);

  const bands = { positive: [pass, 100], conditional: [warn, pass], negative: [0, warn] } as const;
  for (const [meaning, row] of rows) {
    const [from, to] = bands[meaning];
    const instead = `Scores from ${from} ${meaning === "positive" ? "up" : `to below ${to}`} give ${words[meaning]}.`;
    const { min_score = from, max_score = to } = row;
    const place = [...TABLE, table.indexOf(row)];
    if (min_score !== from) report.unsupported([...place, "min_score"], instead);
    if (max_score > to || max_score < to - 1) report.unsupported([...place, "max_score"], instead);
  }
  return { pass, warn };
}

/** A row names its decision by the word, or by what the word means. */
function rowsByMeaning(table: readonly Row[], words: Vocabulary, report: Report): Map<Meaning, Row> {
  const rows = new Map<Meaning, Row>();
  for (const [index, row] of table.entries()) {
    const place = [...TABLE, index, "decision"];
    const { decision } = row;
    const meaning = MEANINGS.find((each) => words[each] && (decision === words[each] || decision === each));
    if (!meaning)
      report.refuse(
        place,
        `"${decision}" is not in the vocabulary. ${suggest(decision, Object.values<string>({ ...words }))}`,
      );
    else if (rows.has(meaning)) report.refuse(place, `"${decision}" already has a row above. Remove one of the two.`);
    else rows.set(meaning, row);
  }
  return rows;
}
