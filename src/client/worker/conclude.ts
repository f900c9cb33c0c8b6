import type { Halt } from "../../cluster/protocol.js";
import { messageOf } from "../../core/errors.js";
import type { Completion, Task } from "../../workflow/host.js";
import { interpret } from "../../workflow/interpreter.js";
import { LocalHost } from "../../workflow/local-host.js";
import type { RunFinished } from "../../workflow/run-events.js";
import type { RunLog } from "../../workflow/run-log.js";
import { combinedStatus, type StepStatus } from "../../workflow/step.js";
import { shareProof } from "../cluster/proof-copy.js";
import { type Progress, recheck, sumUp } from "../runs/advance.js";
import { bareFinish } from "../runs/bare-finish.js";
import { reasonToCancel } from "../runs/cancel-signal.js";
import { concludeRun, finishRun } from "../runs/conclude.js";
import { finalDigest } from "../runs/digest.js";
import { statusAfter } from "../runs/execute.js";
import { budgetOf, stage } from "../runs/sitting.js";
import { beginningIn, clusterGraph } from "./begin.js";
import type { Engagement } from "./engagement.js";
import { mayPass } from "./may-pass.js";
import { notifierFor } from "./notifier-for.js";
import { orderedResult } from "./perform.js";
import type { Post } from "./roster.js";

/** Journals the end of a sitting, or resolves with the gates that must run again before it can end. */
export async function conclude(
  runId: string,
  post: Post,
  halt: Halt | undefined,
  attempt: number,
  bareLog: RunLog,
): Promise<Task[]> {
  const beginning = await beginningIn(bareLog);
  const progress: Progress = { errors: beginning?.fault === undefined ? [] : [beginning.fault] };
  const note = (error: unknown): undefined => {
    if (mayPass(error, attempt)) throw error;
    if (!progress.errors.includes(messageOf(error))) progress.errors.push(messageOf(error));
  };
  const engagement = await post.engage(false).catch(note);
  if (!engagement) return endBare(post, bareLog, halt === "cancelled" ? halt : "failed", progress.errors);

  const { log, site } = engagement;
  const sitting = engagement.sitting();
  if (log.state.opened) progress.workspace = await engagement.joinWorkspace().catch(note);
  let reached: StepStatus = "failed";
  if (beginning && beginning.fault === undefined && progress.workspace) {
    const due: Task[] = [];
    reached = (await replay(engagement, progress, due).catch(note)) ?? "failed";
    if (due.length > 0) return due;
  }
  const isPublished = !site || !progress.workspace || (await site.publish().then(() => true, note));
  if (!isPublished) reached = "failed";

  const status = statusAfter(reached, halt, sitting, progress);
  const reason = status === "cancelled" && (await reasonToCancel(log.blobs, runId, log.state.sittings));
  if (reason) progress.errors.unshift(reason);
  const finished = await concludeRun(sitting, progress, status);
  const proof = finished.proof && (await shareProof(log.blobs, finished.proof));
  const notifier = await notifierFor(sitting);
  await finishRun(sitting, progress, { ...finished, proof }, notifier);
  // Refs that are left behind do no harm.
  if (finished.status === "passed") await site?.tidy().catch(() => {});
  return [];
}

/** The workflow's outcomes are too large to send, and the journal leads the interpreter to the same ones. */
async function replay(engagement: Engagement, progress: Progress, due: Task[]): Promise<StepStatus | undefined> {
  const { mirror, log } = engagement;
  const { workspace } = progress;
  if (!workspace) return undefined;
  const sitting = engagement.sitting();
  const unstarted = async ({ path }: Task): Promise<Completion> => ({ path, status: "cancelled" });
  const outcomes = await interpret(clusterGraph(log.state), new LocalHost(unstarted, log.state.completionsSoFar));
  progress.outcomes = await recheck(outcomes, sitting, workspace, async (task) => {
    const done = orderedResult(mirror, task)?.completion;
    if (!done) due.push(task);
    return done ?? unstarted(task);
  });
  if (due.length > 0) return undefined;
  await sumUp(progress.outcomes, sitting, stage(sitting, workspace, engagement.gatesIn(workspace)), progress);
  return combinedStatus(progress.outcomes);
}

/** With no workspace there is no work to save and no proof to write. */
export async function endBare(
  { mirror }: Post,
  log: RunLog,
  status: RunFinished["status"],
  errors: readonly string[],
): Promise<Task[]> {
  const finished = bareFinish(status, { errors, total: budgetOf(log.state.charter, mirror.used).spent });
  await log.record(finished, finalDigest(log.state, finished));
  return [];
}
