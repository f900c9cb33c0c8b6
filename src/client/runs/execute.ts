import type { Halt } from "../../cluster/protocol.js";
import { Deadline } from "../../core/deadline.js";
import { adviseOn, StoreError } from "../../core/errors.js";
import type { Journal } from "../../store/journal.js";
import type { Perform } from "../../workflow/local-host.js";
import type { RunEvent, RunStatus } from "../../workflow/run-events.js";
import { type Blobs, RunLog } from "../../workflow/run-log.js";
import type { RunState, Used } from "../../workflow/run-state.js";
import { clearsTheWay, combinedStatus, type StepStatus } from "../../workflow/step.js";
import { advance, type Progress } from "./advance.js";
import { watchForCancel } from "./cancel-signal.js";
import { concludeRun, finishRun } from "./conclude.js";
import { digestOf, QUEUED } from "./digest.js";
import type { Equipment } from "./equip.js";
import type { ActivityEvent } from "./events.js";
import { budgetOf, type Sitting, type Stage, timeLeftMs } from "./sitting.js";

/** A run whose journal this process holds. */
export interface HeldRun {
  readonly id: string;
  readonly journal: Journal<RunEvent>;
  readonly blobs: Blobs;
  readonly state: RunState;
  readonly used: Used;
  readonly equipment: Equipment;
  /** Journalled first: what makes this sitting differ from the last. */
  readonly opening: readonly RunEvent[];
}

/** Whoever starts a sitting. */
export interface Caller {
  readonly cancel: AbortSignal;
  /** Why it cancels. */
  readonly reason?: string;
  /** Asked once `cancel` has stopped the steps. If so the run does not end, and goes back to the queue. */
  isSuspending?(): boolean;
  listen(event: RunEvent | ActivityEvent): void;
  /** Performs tasks in other processes, where it wants to. */
  readonly elsewhere?: (here: Perform, sitting: Sitting, stage: Stage) => Perform;
}

/** Carries a run, fresh or resumed, as far as it can go, and lets go of its journal. Throws only if that cannot be written. */
export async function executeRun(held: HeldRun, caller: Caller): Promise<void> {
  const { id, journal, blobs, state, used, equipment, opening } = held;
  if (state.charter.cluster) return (await import("../cluster/hand-over.js")).executeOnCluster(held, caller);
  const log = new RunLog(state, blobs, equipment.redact, async (event, digest) => {
    await journal.append([event], digest);
    caller.listen(event);
  });
  const cancellation = new Deadline(caller.cancel);
  let stopWatching = (): void => {};
  try {
    for (const event of opening)
      await log.record(event, digestOf(state.charter, "running", { branch: state.opened?.branch }));
    for (const message of equipment.warnings)
      if (!state.warnings.has(message)) await log.record({ type: "run.warned", message });
    let { reason } = caller;
    let isAskedToCancel = false;
    stopWatching = watchForCancel(blobs, id, state.sittings, (given) => {
      [reason, isAskedToCancel] = [given, true];
      cancellation.abort();
    });

    const budget = budgetOf(state.charter, used);
    const report: Sitting["report"] = (step, activity) =>
      caller.listen({ type: "activity", step, ...equipment.redact(activity), spend: budget.spent });
    const sitting: Sitting = { id, equipment, log, used, budget, report };
    const progress: Progress = { errors: [] };
    const notifier = equipment.notifies && new (await import("./notifier.js")).Notifier(sitting, equipment.notifies);
    const elsewhere: Caller["elsewhere"] = notifier
      ? (here, ...rest) => notifier.watch(caller.elsewhere?.(here, ...rest) ?? here)
      : caller.elsewhere;
    const status = await sit(sitting, progress, cancellation.signal, elsewhere);
    if (status === "cancelled" && !isAskedToCancel && caller.isSuspending?.())
      return await journal.append([], digestOf(state.charter, QUEUED, { branch: state.opened?.branch }));
    if (status === "cancelled" && reason) progress.errors.unshift(reason);

    await finishRun(sitting, progress, await concludeRun(sitting, progress, status), notifier);
  } catch (cause) {
    if (!(cause instanceof StoreError)) throw cause;
    throw new StoreError(`${cause.message}\nThe run was broken off. Go on with: gatework resume ${id}`, { cause });
  } finally {
    stopWatching();
    cancellation.dispose();
    // A lease that cannot be released runs out, and that fault must not hide how the run ended.
    await journal.close().catch(() => {});
  }
}

async function sit(
  sitting: Sitting,
  progress: Progress,
  cancel: AbortSignal,
  elsewhere: Caller["elsewhere"],
): Promise<RunStatus> {
  const deadline = new Deadline(cancel, timeLeftMs(sitting.log.state.charter, sitting.used));
  let reached: StepStatus = "failed";
  try {
    await advance(sitting, progress, deadline.signal, elsewhere && ((here, stage) => elsewhere(here, sitting, stage)));
    reached = combinedStatus(progress.outcomes ?? []);
  } catch (error) {
    if (!(error instanceof Error && error.name === "AbortError")) progress.errors.push(adviseOn(error));
  }
  deadline.dispose();
  return statusAfter(
    reached,
    deadline.hasExpired ? "expired" : cancel.aborted ? "cancelled" : undefined,
    sitting,
    progress,
  );
}

/** The run's status, given what its steps came to and why they were stopped, if they were. */
export function statusAfter(
  reached: StepStatus,
  halt: Halt | undefined,
  { log }: Sitting,
  { errors }: Progress,
): RunStatus {
  if (clearsTheWay(reached)) return "passed";
  if (halt === "expired") {
    errors.push(`The run was stopped at its time limit of ${log.state.charter.plan.workflow.budget.time}.`);
    return "failed";
  }
  return halt ?? (reached === "waiting" ? "waiting" : "failed");
}
