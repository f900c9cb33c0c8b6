import { setTimeout as sleep } from "node:timers/promises";
import type { PlaceOptions } from "../../agent/options.js";
import { resolvePlace } from "../../agent/setup.js";
import { ConfigurationError } from "../../core/errors.js";
import { foldRun, type RunState } from "../../workflow/run-state.js";
import { requestFor } from "./decision.js";
import type { ApprovalDecision } from "./options.js";
import { findRun, runsIn } from "./report.js";

const POLL_MS = 250;

interface Waiting extends PlaceOptions {
  readonly signal?: AbortSignal;
  onWait?(step: string): void;
}

/**
 * A step asks for approval while other branches run on, and only a parked run can take the answer. This waits until
 * the run parks or the request runs out, and resolves with the decision tied to the request that is open now.
 */
export async function awaitParking(
  idPrefix: string,
  approval: ApprovalDecision,
  { signal, onWait, ...place }: Waiting,
): Promise<ApprovalDecision> {
  const settled = resolvePlace(place);
  const runs = await runsIn(settled);
  const record = await findRun(runs, idPrefix);
  const isLive = async (): Promise<boolean> => {
    const lease = (await runs.store.get(record))?.entrusted;
    if (lease) await (await import("../cluster/hand-over.js")).reclaimIfDropped(lease, runs, settled.env);
    return (await runs.store.get(record))?.isOwned === true;
  };
  if (!(await isLive())) return approval;
  const readState = async (): Promise<RunState> => foldRun(record.id, await runs.store.read(record));
  const { step, expiresAt } = requestFor(await readState(), approval);
  onWait?.(step);
  while (!signal?.aborted && Date.now() < expiresAt && (await isLive())) await sleep(POLL_MS);
  // A first round's path also names the later ones, whose work this approver has not seen.
  const { requests, decisions } = await readState();
  if (decisions.has(step) || requests.get(step)?.expiresAt !== expiresAt)
    throw new ConfigurationError(`The step "${step}" was decided meanwhile. See: gatework show ${record.id}`);
  return { ...approval, step };
}
