import { isDeepStrictEqual } from "node:util";
import { awaitParking } from "../client/runs/await-parking.js";
import type { Caller } from "../client/runs/execute.js";
import type { WorkflowHandle } from "../client/runs/handle.js";
import type { WorkflowOptions } from "../client/runs/options.js";
import type { RunReport } from "../client/runs/report.js";
import { getWorkflowRun, resumeRun, startRun } from "../client/workflow.js";
import { ConfigurationError } from "../core/errors.js";
import { askApproval } from "./ask-approval.js";
import { detach, type GoOn } from "./detach.js";
import { EXIT, exitCodeFor } from "./exit-codes.js";
import { modelOptionsOf, type ResumeFlags, type RunFlags } from "./flags.js";
import { abortOnInterrupt } from "./interrupt.js";
import { RunProgress } from "./output/run-progress.js";
import { formatOutputs, formatSummary } from "./output/run-summary.js";
import { printJson, printNote, printResult } from "./output/terminal.js";
import { sandboxOption } from "./sandbox-option.js";

interface Overrides {
  readonly env?: WorkflowOptions["env"];
  readonly catalog?: WorkflowOptions["catalog"];
  /** Default: one that Ctrl-C aborts. */
  readonly abortController?: AbortController;
  onJournalled?(report: RunReport): void;
}

/** Begins one sitting of a run. */
type Begin = (elsewhere: Caller["elsewhere"]) => WorkflowHandle;

/** Runs a workflow, with its progress on stderr and its outcome on stdout, and sets the exit code. */
export async function followRun(
  workflow: WorkflowOptions["workflow"],
  inputs: Readonly<Record<string, unknown>>,
  flags: RunFlags,
  overrides: Overrides = {},
): Promise<RunReport> {
  if (flags.detach) return detach({ kind: "start", workflow, inputs, flags });
  const { env, catalog, abortController = abortOnInterrupt() } = overrides;
  const options: WorkflowOptions = { ...runOptionsOf(flags), workflow, inputs, env, catalog, abortController };
  return follow((elsewhere) => startRun(options, elsewhere), flags, { ...overrides, abortController });
}

export function runOptionsOf(flags: RunFlags): Omit<WorkflowOptions, "workflow"> {
  const { cwd, check, setup, permissionMode, maxBudgetUsd, maxBudgetTokens, timeout } = flags;
  return {
    ...modelOptionsOf(flags),
    cwd,
    agent: flags.agent,
    message: flags.message,
    dryRun: flags.dryRun,
    checks: check,
    setup: setup === false ? [] : setup,
    permissionMode,
    mcpConfig: flags.mcpConfig,
    sandbox: sandboxOf(flags),
    maxBudgetUsd,
    maxBudgetTokens,
    timeout,
  };
}

/** `followRun` for a run that has begun before. */
export async function followResume(
  id: string,
  goOn: GoOn,
  flags: ResumeFlags,
  overrides: Overrides = {},
): Promise<RunReport> {
  const approval = goOn.approval && (await awaitParking(id, goOn.approval, { env: overrides.env, onWait }));
  if (flags.detach) return detach({ kind: "resume", id, goOn: { ...goOn, approval }, flags });
  const own = { ...overrides, abortController: overrides.abortController ?? abortOnInterrupt() };
  return follow(resume(id, { ...goOn, approval }, flags, own), flags, own);
}

function onWait(step: string): void {
  printNote(`The run's other steps are still going. "${step}" is decided once they are over; Ctrl-C decides nothing.`);
}

function resume(id: string, goOn: GoOn, flags: ResumeFlags, { env, abortController }: Overrides): Begin {
  const { maxBudgetUsd, maxBudgetTokens, timeout } = flags;
  const limits = { maxBudgetUsd, maxBudgetTokens, timeout };
  return (elsewhere) =>
    resumeRun(id, { ...modelOptionsOf(flags), ...limits, ...goOn, env, abortController }, elsewhere);
}

async function follow(
  begin: Begin,
  flags: ResumeFlags,
  overrides: Overrides & { readonly abortController: AbortController },
): Promise<RunReport> {
  const { signal } = overrides.abortController;
  let report = await watch(begin, flags, overrides);
  const canAsk = process.stdin.isTTY && process.stderr.isTTY && !flags.json;
  const left = new Set<string>();
  while (canAsk && !signal.aborted) {
    const waiter = report.waiting.find(({ reason, step }) => reason === "approval" && !left.has(step));
    if (!waiter) break;
    const approval = await askApproval(report, waiter, signal);
    const shown = report;
    report = await getWorkflowRun(report.id);
    // An answer holds for what was shown, and someone else may have moved the run on in the meantime.
    if (report.tree !== shown.tree || !report.waiting.some((now) => isDeepStrictEqual(now, waiter)))
      printNote("Another process has continued the run, so nothing was decided here.");
    else if (approval) report = await watch(resume(report.id, { approval }, flags, overrides), flags, overrides);
    else left.add(waiter.step);
  }

  if (flags.json) printJson(report);
  else printResult(["", ...formatOutputs(report), ...formatSummary(report)]);
  process.exitCode = report.status === "waiting" && signal.aborted ? EXIT.interrupted : exitCodeFor(report.status);
  return report;
}

export async function watch(begin: Begin, { tmux }: ResumeFlags, { onJournalled }: Overrides): Promise<RunReport> {
  const progress = new RunProgress();
  const panes = tmux ? new (await import("./panes/panes.js")).Panes((line) => progress.note(line)) : undefined;
  const handle = begin(panes?.elsewhere);
  let hasBegun = false;
  try {
    for await (const event of handle.events()) {
      progress.show(event);
      // A decision is journalled just after the resume that carries it.
      if (hasBegun || event.type === "run.resumed") continue;
      hasBegun = true;
      onJournalled?.(await handle.status());
    }
  } finally {
    await panes?.close();
    progress.stop();
  }
  const report = await handle.wait();
  if (!hasBegun) printNote(`Run ${report.id} has already passed. To run part of it again, give --from STEP.`);
  return report;
}

function sandboxOf({ sandbox, network, cwd }: RunFlags): WorkflowOptions["sandbox"] {
  if (network === false && sandbox === false)
    throw new ConfigurationError("--no-network needs the sandbox. Leave out --no-sandbox.");
  if (network === false) return sandboxOption(cwd, false);
  return sandbox && sandboxOption(cwd, undefined);
}
