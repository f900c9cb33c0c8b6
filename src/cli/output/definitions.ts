import type { Listed } from "../../client/registry/discover.js";
import type { LockReport } from "../../client/registry/lock.js";
import { count, headline } from "../../core/text.js";
import type { ResolvedDefinition, Rubric } from "../../review/definition.js";
import { formatTable, type Row } from "./table.js";
import { plain, terminalWidth } from "./terminal.js";

/** What a workflow's phases and a pipeline's stages have in common. */
interface Section {
  readonly id: string;
  readonly name: string;
  readonly depends_on?: readonly string[];
  readonly gate?: { readonly threshold?: number };
}

/** A line break in a cell would let a definition forge a row. */
function table(rows: readonly Row[], width?: number): string[] {
  return formatTable(
    rows.map((row) => row.map((cell) => plain(cell).replace(/\s+/g, " ").trim())),
    width,
  );
}

function titled(title: string, rows: readonly Row[], width?: number): string[] {
  return rows.length === 0 ? [] : ["", title, ...table(rows, width && width - 2).map((line) => `  ${line}`)];
}

export function formatListing(definitions: readonly Listed[]): string[] {
  if (definitions.length === 0) return ["No definition matches."];
  const about = ({ problem, description }: Listed): string => (problem ? "(broken)" : headline(plain(description), 60));
  const reviews = definitions.filter(({ command }) => command === "review");
  const workflows = definitions.filter(({ command }) => command === "run");
  return [
    ...titled(
      "For gatework review:",
      reviews.map((each) => [each.name, each.version, each.type, each.domain, each.source, about(each)]),
      terminalWidth(),
    ),
    ...titled(
      "For gatework run:",
      workflows.map((each) => [each.name, each.source, about(each)]),
      terminalWidth(),
    ),
  ].slice(1);
}

export function formatDefinition(found: ResolvedDefinition): string[] {
  const { displayName, description, domain, agentType, tools, tags } = found.interface;
  const facts = {
    Name: `${found.name}@${found.version} (${displayName})`,
    Kind: agentType ? `agent (${agentType})` : found.type,
    About: description,
    Domain: domain,
    Tools: tools?.join(", "),
    Tags: tags?.join(", "),
    Source: `${found.source}: ${found.location}`,
    Hash: found.hash,
    "Prompt hash": found.promptHash,
  };
  const rows = Object.entries(facts).flatMap(([label, value]) => (value ? [[label, value]] : []));
  return [...table(rows), ...(found.reviewer ? formatRubric(found.reviewer.rubric) : formatOutline(found))];
}

function formatRubric({ categories, vocabulary, thresholds, autoFail }: Rubric): string[] {
  const from = (score: number | undefined): string => (score === undefined ? "" : `from ${score}`);
  return [
    ...titled(
      "Rubric",
      categories.flatMap(({ name, weight, criteria }) => [
        [`${weight}`, name],
        ...criteria.map((criterion) => ["", `- ${criterion.name} (${criterion.points})`]),
      ]),
    ),
    ...titled("Decisions", [
      [vocabulary.positive, from(thresholds?.pass)],
      ...(vocabulary.conditional ? [[vocabulary.conditional, from(thresholds?.warn)]] : []),
      [vocabulary.negative],
    ]),
    ...titled(
      "Fails whatever the score",
      autoFail.map(({ id, name }) => [id, name]),
    ),
  ];
}

function formatOutline({ definition, references }: ResolvedDefinition): string[] {
  const { orchestration, stages } = definition as { orchestration?: { phases: Section[] }; stages?: Section[] };
  const rowOf = ({ id, name, depends_on = [], gate }: Section): Row => [
    id,
    name,
    gate?.threshold === undefined ? "" : `gate ${gate.threshold}`,
    depends_on.length > 0 ? `after ${depends_on.join(", ")}` : "",
  ];
  return [
    ...titled("Phases", orchestration?.phases.map(rowOf) ?? []),
    ...titled("Stages", stages?.map(rowOf) ?? []),
    ...titled(
      "Runs",
      references.map(({ ref, types }) => [ref, types.join(" or ")]),
    ),
  ];
}

export function formatLock({ status, file, definitions, changes }: LockReport): string[] {
  const total = count(definitions.length, "definition");
  const verdict = {
    written: `Locked ${total} in ${file}.`,
    unchanged: `${file} is up to date, with ${total}.`,
    outdated: `${file} is missing or out of date. Run this command without --check, and commit the file.`,
  }[status];
  return [...table(changes.map(({ change, definition }) => [change, definition])), plain(verdict)];
}
