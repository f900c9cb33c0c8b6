import type { IssueJob, IssueWorkflowRun, IssueWorkflowStatus } from "../../client/issues/record.js";
import { headline } from "../../core/text.js";
import type { RunStatus } from "../../workflow/run-events.js";
import { formatOutputs, formatSummary, statusMark } from "./run-summary.js";
import { formatFact, formatTable, localTime } from "./table.js";
import { paint, plain, terminalWidth } from "./terminal.js";

const RUN_STATUSES: Readonly<Partial<Record<IssueWorkflowStatus, RunStatus>>> = {
  queued: "waiting",
  running: "running",
  completed: "passed",
  cancelled: "cancelled",
};

const statusWord = ({ status, died }: IssueWorkflowRun): string => (died ? `${status} (died)` : status);

export function formatIssueRun(run: IssueWorkflowRun): string[] {
  const colours = paint(process.stdout);
  const report = { ...run, status: RUN_STATUSES[run.status] ?? "failed" };
  const heading = `${statusMark(report.status, colours)} ${colours.bold(`issue ${statusWord(run)}`)} ${colours.dim(`(run ${run.id})`)}`;
  const gates = run.requiredGates.map(
    (name) => `${name} ${run.quality_gates.find((gate) => gate.name === name)?.status ?? "not run"}`,
  );
  const isNew = run.status === "queued" && run.waiting.length === 0;
  return [
    colours.bold(plain(headline(run.issue.title, 200))),
    ...run.jobs.flatMap(formatJob),
    "",
    ...(run.status === "failed_gate" ? formatOutputs(report) : []),
    heading,
    formatFact("Score", `${run.finalScore ?? "none yet"} (a pass needs ${run.passingScore})`),
    formatFact("Gates", gates.join(", ")),
    ...(isNew ? [formatFact("Start", `gatework issue execute ${run.id}`)] : formatSummary(report).slice(1)),
  ];
}

function formatJob({ role, iteration, status, score, findings = [] }: IssueJob): string[] {
  const mark = statusMark(status === "interrupted" ? "cancelled" : status, paint(process.stdout));
  return [
    `${mark} ${role}${iteration > 1 ? ` ${iteration}` : ""} ${status}${score === undefined ? "" : `, score ${score}`}`,
    ...findings.map(
      ({ severity, message, resolved }) =>
        `    ${severity}${resolved ? " (resolved)" : ""}: ${plain(headline(message, 500))}`,
    ),
  ];
}

export function formatIssueRuns(runs: readonly IssueWorkflowRun[]): string[] {
  if (runs.length === 0) return ['No issue runs yet. Try: gatework issue execute "what is to be done"'];
  const rows = runs.map((run) => [
    run.id,
    statusWord(run),
    localTime(run.started_at),
    String(run.finalScore ?? "-"),
    plain(headline(run.issue.title, 70)),
  ]);
  return formatTable([["RUN", "STATUS", "STARTED", "SCORE", "ISSUE"], ...rows], terminalWidth());
}
