import type { RunReport, RunSummary } from "../../client/runs/report.js";
import { formatDuration } from "../../core/duration.js";
import { formatUsd, inputTokens, totalTokens, type Usage } from "../../core/spend.js";
import { count, headline } from "../../core/text.js";
import type { RunStatus } from "../../workflow/run-events.js";
import type { StepStatus } from "../../workflow/step.js";
import { nextSteps } from "./next-steps.js";
import { formatFact, formatTable, localTime } from "./table.js";
import { type Colours, paint, plain, terminalWidth } from "./terminal.js";

const MAX_FILES_SHOWN = 20;
/** A check names its failure first, and a command ends with its result. */
const [FIRST_LINES, LAST_LINES] = [20, 20];
const MAX_LINE_LENGTH = 500;

const MARKS: Readonly<Record<StepStatus | RunStatus, readonly [string, keyof Colours]>> = {
  passed: ["✓", "green"],
  warned: ["!", "yellow"],
  failed: ["✗", "red"],
  inconclusive: ["?", "red"],
  skipped: ["-", "dim"],
  waiting: ["…", "yellow"],
  running: ["▸", "cyan"],
  cancelled: ["■", "yellow"],
};

export function statusMark(status: StepStatus | RunStatus, colours: Colours): string {
  const [mark, colour] = MARKS[status];
  return colours[colour](mark);
}

const statusWord = ({ status, died, queued }: Pick<RunSummary, "status" | "died" | "queued">): string =>
  died ? "died" : queued ? "queued" : status;

export function formatCost({ total_cost_usd: usd, usage }: { total_cost_usd: number | null; usage: Usage }): string {
  const cost = usd === null ? "cost unknown: the model has no known price" : formatUsd(usd);
  if (totalTokens(usage) === 0) return cost;
  return `${cost} (${count(inputTokens(usage), "token")} in, ${usage.output_tokens.toLocaleString("en-US")} out)`;
}

export function formatSummary(report: RunReport): string[] {
  const colours = paint(process.stdout);
  const { id, status, branch, proof, changes } = report;
  const lines = [
    `${statusMark(status, colours)} ${colours.bold(`${plain(report.workflow)} ${statusWord(report)}`)} ${colours.dim(`(run ${id}, ${formatDuration(report.duration_ms)})`)}`,
  ];
  lines.push(...report.errors.map((error) => indent(plain(error))));
  if (report.trigger)
    lines.push(formatFact("Trigger", [report.trigger.kind, report.trigger.name ?? []].flat().join(" ")));

  for (const [at, [name, value]] of Object.entries(report.outputs).entries()) {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    lines.push(formatFact(at === 0 ? "Outputs" : "", `${name}: ${headline(text, MAX_LINE_LENGTH)}`));
  }
  if (branch) lines.push(formatFact("Branch", branch));
  if (changes.length > 0 || (branch && report.commit)) {
    const total = (field: "insertions" | "deletions"): number =>
      changes.reduce((sum, change) => sum + change[field], 0);
    lines.push(
      formatFact(
        "Changes",
        changes.length
          ? `${count(changes.length, "file")} changed, +${total("insertions")} -${total("deletions")}`
          : "none",
      ),
    );
    for (const { path, status, insertions, deletions } of changes.slice(0, MAX_FILES_SHOWN)) {
      lines.push(formatFact("", `${path} (${status}, +${insertions} -${deletions})`));
    }
    if (changes.length > MAX_FILES_SHOWN) lines.push(formatFact("", `and ${changes.length - MAX_FILES_SHOWN} more`));
  }
  if (report.total_cost_usd !== 0 || branch) lines.push(formatFact("Cost", formatCost(report).replace(/^cost /, "")));
  if (report.worktree) lines.push(formatFact("Worktree", report.worktree));
  if (proof) lines.push(formatFact("Proof", proof));
  if (report.proof_status === "needs_review") lines.push(formatFact("", "needs review; the report says why"));
  if (report.report) lines.push(formatFact("Report", report.report));
  return [...lines, ...nextSteps(report).map(([label, text]) => formatFact(label, text))];
}

/** What the user acts on next: the output of the failed steps, or of the last step when the run passed. */
export function formatOutputs({ status, steps }: RunReport): string[] {
  const shown =
    status === "passed"
      ? steps.filter((step) => step.status !== "skipped").slice(-1)
      : steps.filter((step) => step.status === "failed");
  return shown.flatMap(({ id, text }) => (text.trim() ? [`The output of "${id}":`, excerpt(text), ""] : []));
}

export function formatSteps({ title, warnings, steps }: RunReport): string[] {
  const colours = paint(process.stdout);
  const lines = [
    ...(title ? [colours.bold(plain(title))] : []),
    ...warnings.map((warning) => `${colours.yellow("!")} ${plain(warning)}`),
  ];
  for (const { id, status, rounds, text } of steps) {
    lines.push(`${statusMark(status, colours)} ${id} ${status}${rounds > 1 ? colours.dim(` in round ${rounds}`) : ""}`);
    if (text.trim()) lines.push(excerpt(text));
  }
  return [...lines, ""];
}

export function formatRuns(runs: readonly RunSummary[]): string[] {
  if (runs.length === 0) return ["No runs yet. Try `gatework demo`."];
  const hasTriggers = runs.some(({ trigger }) => trigger);
  const column = (cell: string): string[] => (hasTriggers ? [cell] : []);
  const rows = runs.map(({ id, started_at, total_cost_usd: usd, trigger, workflow, title, ...state }) => [
    id,
    statusWord(state),
    localTime(started_at),
    usd === null ? "unknown" : formatUsd(usd),
    ...column(trigger?.kind ?? "-"),
    plain(headline(title ? `${workflow}: ${title}` : workflow, 70)),
  ]);
  return formatTable(
    [["RUN", "STATUS", "STARTED", "COST", ...column("TRIGGER"), "WORKFLOW"], ...rows],
    terminalWidth(),
  );
}

function indent(text: string): string {
  return text.replace(/^(?=.)/gm, "  ");
}

function excerpt(text: string): string {
  const lines = plain(text).trim().split("\n");
  const skipped = lines.length - FIRST_LINES - LAST_LINES;
  const gap = `[${count(skipped, "more line")}; \`gatework logs\` has them]`;
  const shown = skipped > 1 ? [...lines.slice(0, FIRST_LINES), gap, ...lines.slice(-LAST_LINES)] : lines;
  return indent(
    shown.map((line) => (line.length > MAX_LINE_LENGTH ? headline(line, MAX_LINE_LENGTH) : line)).join("\n"),
  );
}
