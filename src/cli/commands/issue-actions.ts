import {
  createIssueWorkflowRun,
  listIssueWorkflowRuns,
  stopIssueWorkflowRun,
} from "../../client/issues/issue-workflow.js";
import { ISSUE_RUN_PREFIX, type IssueWorkflowInput } from "../../client/issues/options.js";
import { requireRecord } from "../../client/issues/read-record.js";
import type { IssueWorkflowRun } from "../../client/issues/record.js";
import { startIssue } from "../../client/issues/start-issue.js";
import { ConfigurationError } from "../../core/errors.js";
import { EXIT, exitCodeFor } from "../exit-codes.js";
import type { OutputFlags, RunFlags } from "../flags.js";
import { runOptionsOf, watch } from "../follow-run.js";
import { abortOnInterrupt } from "../interrupt.js";
import { formatIssueRun, formatIssueRuns } from "../output/issue-summary.js";
import { printJson, printNote, printResult, printWarnings } from "../output/terminal.js";
import { readIssue } from "./issue-argument.js";

export interface IssueFlags extends RunFlags {
  readonly passingScore?: number;
  readonly maxIterations?: number;
  readonly requireGate?: string[];
  readonly maxTurns?: number;
}

const RUN_ID = new RegExp(`^${ISSUE_RUN_PREFIX}\\w*$`);

export async function queue(argument: string, flags: IssueFlags): Promise<void> {
  if (RUN_ID.test(argument))
    throw new ConfigurationError(`That is a run's id. Start it with: gatework issue execute ${argument}`);
  if (flags.apiKey !== undefined)
    throw new ConfigurationError("A key is never recorded. Give --api-key to `gatework issue execute`.");
  const run = await createIssueWorkflowRun({ ...optionsOf(flags), issue: readIssue(argument, flags.cwd) });
  printWarnings(run.warnings);
  if (flags.json) printNote(`Nothing has run yet. Start it with: gatework issue execute ${run.id}`);
  print(run, flags);
}

export async function execute(argument: string, flags: IssueFlags): Promise<void> {
  const input = RUN_ID.test(argument) ? argument : { issue: readIssue(argument, flags.cwd) };
  const handle = await startIssue(input, { ...optionsOf(flags), abortController: abortOnInterrupt() });
  const { id, status } = await watch(() => handle, flags, {});
  print(await requireRecord(id, {}), flags);
  process.exitCode = exitCodeFor(status);
}

export async function list({ limit, json }: OutputFlags & { limit: number }): Promise<void> {
  const runs = await listIssueWorkflowRuns({ limit });
  if (json) printJson(runs);
  else printResult(formatIssueRuns(runs));
}

export async function get(id: string, flags: OutputFlags): Promise<void> {
  print(await requireRecord(id, {}), flags);
}

export async function stop(id: string, flags: OutputFlags & { reason?: string }): Promise<void> {
  const run = await stopIssueWorkflowRun(id, flags.reason);
  print(run, flags);
  if (run.status === "cancelled") return;
  printNote(`Run ${run.id} was already over: ${run.status}.`);
  process.exitCode = EXIT.failed;
}

function optionsOf(flags: IssueFlags): Omit<IssueWorkflowInput, "issue"> {
  const { passingScore, maxIterations, requireGate: requiredGates, maxTurns } = flags;
  return { ...runOptionsOf(flags), passingScore, maxIterations, requiredGates, maxTurns };
}

function print(run: IssueWorkflowRun, { json }: OutputFlags): void {
  if (json) printJson(run);
  else printResult(formatIssueRun(run));
}
