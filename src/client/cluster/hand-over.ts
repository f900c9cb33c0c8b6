import { Temporal } from "../../cluster/temporal.js";
import type { Environment } from "../../core/environment.js";
import { BusyError, ConfigurationError, messageOf } from "../../core/errors.js";
import type { Lease } from "../../store/store.js";
import { type Blobs, RunLog } from "../../workflow/run-log.js";
import { RemoteFault } from "../../workspace/git/remote.js";
import { digestOf } from "../runs/digest.js";
import type { Caller, HeldRun } from "../runs/execute.js";
import { leaveNote, takeNote } from "./awaited.js";
import { bringHome } from "./bring-home.js";
import { follow } from "./follow.js";
import { noWorkerOn, queuesOf } from "./queues.js";

/** `executeRun` for a cluster's run: gives the sitting to Temporal, and watches. The run goes on if this process dies. */
export async function executeOnCluster(held: HeldRun, caller: Caller): Promise<void> {
  const { id, journal, state, equipment, opening } = held;
  const isNoted = isServers(caller, state);
  const { temporal, afterSeq } = await handOver(held, caller).catch(async (error: unknown) => {
    await journal.close();
    // It was refused, and is not a run that died.
    if (caller.elsewhere && state.sittings === 1 && !state.opened && opening[0]?.type !== "run.resumed")
      await held.blobs.store.remove(journal.lease);
    throw error;
  });
  for (const event of opening) caller.listen(equipment.redact(event));
  const warn = (message: string): void => caller.listen({ type: "run.warned", message });
  const warned = warnOfEmptyQueues(held, temporal, warn);
  const hasEnded = await follow(held, temporal, afterSeq, caller);
  await warned;
  if (!hasEnded || (isNoted && !(await takeNote(equipment.home, id)))) return;
  await bringHome(id, state, equipment).catch(async (error: unknown) => {
    if (isNoted && error instanceof RemoteFault) return leaveNote(equipment.home, id);
    if (!state.opened?.branch) throw error;
    warn(`The branch ${state.opened.branch} is on the remote, and could not be fetched: ${messageOf(error)}`);
  });
}

const isServers = ({ isSuspending }: Pick<Caller, "isSuspending">, { charter }: HeldRun["state"]): boolean =>
  isSuspending !== undefined && charter.cluster?.travel !== undefined;

async function handOver(
  { id, journal, blobs, state, equipment, opening }: HeldRun,
  { elsewhere, cancel, isSuspending }: Caller,
): Promise<{ temporal: Temporal; afterSeq: number }> {
  if (elsewhere)
    throw new ConfigurationError("A cluster's run has no steps on this machine to show. Leave out --tmux.");
  const { env } = equipment.given;
  const temporal = await Temporal.connect(env);
  await temporal.check();
  const log = new RunLog(state, blobs, equipment.redact, (event, digest) => journal.append([event], digest));
  for (const event of opening)
    await log.record(event, digestOf(state.charter, "running", { branch: state.opened?.branch }));
  // After the opening, or the end of the last sitting would be taken for that of this one.
  if (isServers({ isSuspending }, state)) await leaveNote(equipment.home, id);
  const afterSeq = (await blobs.store.read(journal.lease)).at(-1)?.seq ?? 0;
  // Temporal is told first. Should this process die in between, the worker that begins the sitting entrusts the lease.
  await temporal.proceed(journal.lease, cancel.aborted && !isSuspending?.());
  await journal.entrust().catch((error: unknown) => {
    // The sitting is over already.
    if (!(error instanceof BusyError)) throw error;
  });
  return { temporal, afterSeq };
}

async function warnOfEmptyQueues(
  { state }: HeldRun,
  temporal: Temporal,
  warn: (message: string) => void,
): Promise<void> {
  for (const queue of queuesOf(state.charter.plan, temporal))
    if (!(await temporal.hasWorkers(queue).catch(() => true))) warn(noWorkerOn(queue));
}

/** A run whose Temporal workflow was terminated has no one left to release it. It then shows as one that died. */
export async function reclaimIfDropped(lease: Lease, { store }: Blobs, env: Environment): Promise<void> {
  if (!(await (await Temporal.connect(env)).hasRun(lease))) await store.release(lease);
}
