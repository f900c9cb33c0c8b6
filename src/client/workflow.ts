import { randomBytes } from "node:crypto";
import { PLACE_RULES, type PlaceOptions } from "../agent/options.js";
import { resolvePlace } from "../agent/setup.js";
import { checkOptions, rule } from "../core/check-options.js";
import type { Caller } from "./runs/execute.js";
import { type Launch, launch, type WorkflowHandle } from "./runs/handle.js";
import { checkResumeOptions, checkWorkflowOptions, type ResumeOptions, type WorkflowOptions } from "./runs/options.js";
import type { RunReport } from "./runs/report.js";

/** The prefix says what kind of run it is, so that those of a kind can be listed. */
export function newRunId(prefix = ""): string {
  return prefix + randomBytes(6).toString("hex");
}

/** `startWorkflow`, for the command line, which can put steps in other processes. */
export function startRun(
  options: WorkflowOptions,
  elsewhere?: Caller["elsewhere"],
  id: string = newRunId(),
): WorkflowHandle {
  checkWorkflowOptions(options);
  const hold: Launch["hold"] = async () => (await import("./runs/start.js")).holdNewRun(id, options);
  return launch({ id, signal: options.abortController?.signal, hold, read: (run) => read(run, options), elsewhere });
}

/** Starts a new run. It never continues an old one. */
export function startWorkflow(options: WorkflowOptions): WorkflowHandle {
  return startRun(options);
}

export async function runWorkflow(options: WorkflowOptions): Promise<RunReport> {
  return startWorkflow(options).wait();
}

/** Continues a run that died, waits, failed or was cancelled. It tries the failed steps again, and repeats no finished one. */
export function resumeWorkflow(id: string, options: ResumeOptions = {}): WorkflowHandle {
  return resumeRun(id, options);
}

/** `resumeWorkflow`, for the command line. */
export function resumeRun(id: string, options: ResumeOptions, elsewhere?: Caller["elsewhere"]): WorkflowHandle {
  checkId("resumeWorkflow()", id, {});
  checkResumeOptions(options);
  const hold: Launch["hold"] = async (signal) => {
    const approval =
      options.approval &&
      (await (await import("./runs/await-parking.js")).awaitParking(id, options.approval, { ...options, signal }));
    return (await import("./runs/resume.js")).holdOldRun(id, { ...options, approval });
  };
  return launch({ id, signal: options.abortController?.signal, hold, read: (run) => read(run, options), elsewhere });
}

/** Cancels a run, whichever process has it, and resolves once it has stopped. */
export async function cancelWorkflow(id: string, options: PlaceOptions = {}): Promise<RunReport> {
  checkId("cancelWorkflow()", id, options);
  return (await import("./runs/cancel.js")).cancelRun(id, options);
}

export async function getWorkflowRun(id: string, options: PlaceOptions = {}): Promise<RunReport> {
  checkId("getWorkflowRun()", id, options);
  return read(id, options);
}

function checkId(caller: string, id: string, options: PlaceOptions): void {
  checkOptions(caller, { ...options, id }, { ...PLACE_RULES, id: rule.string }, ["id"]);
}

async function read(id: string, options: PlaceOptions): Promise<RunReport> {
  const { readRun, runsIn } = await import("./runs/report.js");
  return readRun(await runsIn(resolvePlace(options)), id);
}
