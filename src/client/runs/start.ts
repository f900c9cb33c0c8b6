import { JOB_PREFIX } from "../../agent/jobs/jobs.js";
import { redactor } from "../../core/redact.js";
import { Journal } from "../../store/journal.js";
import { stepsIn } from "../../workflow/plan.js";
import type { Charter, RunEvent, Trigger, WorkspaceOpened } from "../../workflow/run-events.js";
import { RunState } from "../../workflow/run-state.js";
import { bareFinish } from "./bare-finish.js";
import { type Bundle, drawCharter } from "./charter.js";
import { digestOf, QUEUED, RETRO_PREFIX } from "./digest.js";
import { equipRun } from "./equip.js";
import type { HeldRun } from "./execute.js";
import { type Given, settle } from "./operator.js";
import type { WorkflowOptions } from "./options.js";
import { runsIn } from "./report.js";

/** Makes a new run's journal, once nothing known stands in the run's way. */
export async function holdNewRun(
  id: string,
  options: WorkflowOptions,
  bundle?: Bundle,
  trigger?: Trigger,
): Promise<HeldRun> {
  const settled = settle(options);
  const given = { ...settled, cluster: bundle ? undefined : clusterFor(id, settled) };
  const drawn = await drawCharter(options, given, bundle);
  const own = trigger ? { ...drawn.charter, trigger } : drawn.charter;
  // The keys and programs that steps need are the workers' to have.
  const equipment = await equipRun(own, given, given.cluster ? [] : stepsIn(own.plan));
  const blobs = await runsIn(given);
  const enrolled = given.cluster && (await (await import("../cluster/enrol.js")).enrol(id, own, equipment));
  const [charter, warnings] = [enrolled?.charter ?? own, [...drawn.warnings, ...(enrolled?.warnings ?? [])]];
  return holdCharter(id, charter, { blobs, equipment, warnings });
}

interface Outset extends Pick<HeldRun, "blobs" | "equipment"> {
  readonly warnings: readonly string[];
  /** A workspace that is there already. It is journalled with the charter, so that no crash can part the two. */
  readonly opened?: WorkspaceOpened;
}

/** Journals a run whose charter and equipment are ready. */
export async function holdCharter(id: string, charter: Charter, outset: Outset): Promise<HeldRun> {
  const { blobs, equipment, warnings, opened } = outset;
  const journal = await createJournal(id, charter, blobs, equipment.redact, opened);
  const state = new RunState(charter);
  if (opened) state.apply(opened);
  return { id, journal, blobs, equipment, opening: warnings.map(warned), state, used: { charges: [], activeMs: 0 } };
}

const warned = (message: string): RunEvent => ({ type: "run.warned", message });

/** A job and a retro are parts of their caller's own work, as a review is, and stay in its process. */
function clusterFor(id: string, { env }: Given): Given["cluster"] {
  if (!env.GATEWORK_TEMPORAL_ADDRESS?.trim() || id.startsWith(JOB_PREFIX) || id.startsWith(RETRO_PREFIX))
    return undefined;
  return { remote: env.GATEWORK_GIT_REMOTE?.trim() || undefined };
}

/** Lets go of a run that has not begun, for a server to take when it has room. */
export function leaveInQueue({ journal, opening, state }: HeldRun): Promise<void> {
  return journal.append(opening, digestOf(state.charter, QUEUED)).finally(() => journal.close());
}

/** Records a run that waits for its first resume. It needs no key yet, and nothing else is created. */
export async function queueRun(id: string, options: WorkflowOptions): Promise<void> {
  const given = settle(options);
  const { charter, warnings } = await drawCharter(options, given);
  const journal = await createJournal(id, charter, await runsIn(given), redactor(given.secrets));
  await journal
    .append([...warnings.map(warned), bareFinish("waiting")], digestOf(charter, "waiting", { costUsd: 0 }))
    .finally(() => journal.close());
}

export function createJournal(
  id: string,
  charter: Charter,
  { store, namespace }: HeldRun["blobs"],
  redact: HeldRun["equipment"]["redact"],
  opened?: WorkspaceOpened,
): Promise<Journal<RunEvent>> {
  const record = { namespace, id, cwd: charter.cwd, kind: "run", ...digestOf(charter, "running") } as const;
  return Journal.create<RunEvent>(
    store,
    record,
    [{ type: "run.started", charter }, ...(opened ? [opened] : [])],
    redact,
  );
}
