import { existsSync } from "node:fs";
import { openTracker } from "../../client/review/open-tracker.js";
import { ConfigurationError } from "../../core/errors.js";
import { suggest } from "../../core/suggest.js";
import { count } from "../../core/text.js";
import { SubmissionError } from "../../review/errors.js";
import { formatFindings } from "../../review/formats/table.js";
import { oneLine, safeJson } from "../../review/formats/text.js";
import { scoreText } from "../../review/formats/view.js";
import { agentResultsOf } from "../../review/result.js";
import { defaultProject } from "../../review/tracking/default-project.js";
import type { Tracker } from "../../review/tracking/tracker.js";
import type { HistoryEntry, TrackedFinding } from "../../review/tracking/types.js";
import { formatTable, localTime } from "../output/table.js";
import { printResult, tableLooks } from "../output/terminal.js";
import type { FindingsFlags } from "./findings.js";

interface Request extends Omit<FindingsFlags, "project"> {
  readonly tracker: Tracker;
  /** That of a folder, unless one is named. Default: the working folder. */
  projectOf(folder?: string): Promise<string>;
  readonly id: string;
}

interface Action {
  /** Those of `OWN_FLAGS` that it takes. */
  readonly flags: readonly string[];
  /** Whose id it takes, if any. */
  readonly idOf?: "finding" | "review";
  run(request: Request): Promise<{ value: unknown; lines: string[] }>;
}

const OWN_FLAGS = ["state", "limit", "reason", "by"] as const;

const ACTIONS: Readonly<Record<string, Action>> = {
  list: {
    flags: ["state"],
    async run({ tracker, projectOf, state = "open" }) {
      const project = await projectOf();
      const value = await tracker.findings(project, state === "all" ? {} : { state });
      if ((await tracker.history(project, { limit: 1 })).length === 0) return { value, lines: [untracked(project)] };
      const total = `${count(value.length, state === "all" ? "finding" : `${state} finding`)} in ${oneLine(project)}.`;
      return { value, lines: value.length > 0 ? [shown(value), "", total] : [total] };
    },
  },
  history: {
    flags: ["limit"],
    async run({ tracker, projectOf, limit }) {
      const project = await projectOf();
      const value = await tracker.history(project, { limit });
      return { value, lines: value.length > 0 ? historyTable(value) : [untracked(project)] };
    },
  },
  dismiss: {
    flags: ["reason", "by"],
    idOf: "finding",
    async run({ tracker, projectOf, id, reason, by }) {
      if (!reason) throw new ConfigurationError("`gatework findings dismiss` needs --reason, for whoever asks later.");
      const value = await tracker.dismiss(await projectOf(), id, { reason, by });
      return { value, lines: [shown([value])] };
    },
  },
  reopen: {
    flags: [],
    idOf: "finding",
    async run({ tracker, projectOf, id }) {
      const value = await tracker.reopen(await projectOf(), id);
      return { value, lines: [shown([value])] };
    },
  },
  submit: {
    flags: [],
    idOf: "review",
    async run({ tracker, projectOf, id }) {
      if (!id.startsWith("review_"))
        throw new ConfigurationError(
          `"${id}" is no review's id, which starts with review_. \`gatework runs\` lists them.`,
        );
      const result = await (await import("../../client/review/read-review.js")).readReview(id);
      const folder = agentResultsOf(result)[0]?.scope.folder;
      const project = await projectOf(folder && existsSync(folder) ? folder : undefined);
      const value = await tracker.submit(project, result.name, result);
      const line = `It ${value.deduplicated ? "was already" : "is now"} review ${value.runNumber} of ${oneLine(project)}.`;
      return { value, lines: [line, ...(value.dashboardUrl ? [value.dashboardUrl] : [])] };
    },
  },
};

export async function act(name: string, id: string | undefined, flags: FindingsFlags): Promise<void> {
  const action = Object.hasOwn(ACTIONS, name) ? ACTIONS[name] : undefined;
  if (!action) {
    throw new ConfigurationError(
      `\`gatework findings\` has no action "${name}". ${suggest(name, Object.keys(ACTIONS))}`,
    );
  }
  const command = `\`gatework findings ${name}\``;
  const stray = OWN_FLAGS.find((flag) => flags[flag] !== undefined && !action.flags.includes(flag));
  if (stray) throw new ConfigurationError(`${command} has no flag --${stray}. See its --help.`);
  if ((action.idOf !== undefined) !== (id !== undefined)) {
    throw new ConfigurationError(
      `${command} ${action.idOf ? `needs a ${action.idOf}'s` : "takes no"} id. See its --help.`,
    );
  }
  const projectOf = async (folder = flags.cwd ?? process.cwd()): Promise<string> =>
    flags.project ?? defaultProject(folder, process.env);
  const tracker = await openTracker();
  const { value, lines } = await action.run({ ...flags, tracker, projectOf, id: id ?? "" }).catch((cause: unknown) => {
    // Each of these comes of what was typed, so it gets the exit code of wrong usage.
    throw cause instanceof SubmissionError ? new ConfigurationError(cause.message, { cause }) : cause;
  });
  printResult(flags.json ? [safeJson(value)] : lines);
}

function untracked(project: string): string {
  return `No review of ${oneLine(project)} is tracked yet. Run \`gatework review\`, or name another --project.`;
}

function shown(findings: readonly TrackedFinding[]): string {
  return formatFindings(findings, tableLooks());
}

function historyTable(entries: readonly HistoryEntry[]): string[] {
  const rows = entries.map(({ correlation: counts, completeness, decision, ...entry }) => [
    `${entry.runNumber}`,
    localTime(entry.createdAt),
    oneLine(completeness === "complete" ? decision : `${decision} (${completeness})`),
    scoreText(entry.averageScore),
    ...[counts.newIssues, counts.recurringIssues, counts.regressions, counts.fixedIssues].map(String),
    oneLine(entry.workflowType),
  ]);
  return formatTable([["#", "WHEN", "DECISION", "SCORE", "NEW", "RECURRING", "REGRESSED", "FIXED", "REVIEW"], ...rows]);
}
