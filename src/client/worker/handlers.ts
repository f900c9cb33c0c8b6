import { type Conclusion, MAX_ATTEMPTS, type Ordered } from "../../cluster/protocol.js";
import type { Handlers, Try } from "../../cluster/worker.js";
import { ConfigurationError, messageOf, StoreError } from "../../core/errors.js";
import type { Redact } from "../../core/redact.js";
import type { Lease } from "../../store/store.js";
import type { Task } from "../../workflow/host.js";
import type { RunStatus } from "../../workflow/run-events.js";
import type { RunLog } from "../../workflow/run-log.js";
import { digestIn } from "../runs/digest.js";
import { abandon } from "./abandon.js";
import { begin, outlineOf } from "./begin.js";
import { conclude, endBare } from "./conclude.js";
import { decide } from "./decide.js";
import { SharedLog, type Workshop } from "./engagement.js";
import { orderedResult, perform } from "./perform.js";
import { type Post, type Roster, Superseded } from "./roster.js";
import { LAST_WORD, Shift } from "./shift.js";

/** What a worker does for each activity. */
export function handlersFor(
  workshop: Workshop,
  roster: Roster,
  redact: Redact,
  log: (message: string) => void,
): Handlers {
  const { store } = workshop;
  /** The fence comes first, so that the journal which is then read has all that an earlier attempt will ever write. */
  const onShift = async <T>(
    lease: Lease,
    now: Try,
    work: (post: Post, shift: Shift, bareLog: RunLog) => Promise<T>,
  ): Promise<T> => {
    await roster.admit(lease);
    return Shift.work(workshop, lease, now, (shift) =>
      roster.attend(lease, (post) => work(post, shift, new SharedLog(post.mirror, lease, workshop, redact))),
    );
  };

  const once = (lease: Lease, now: Try, task: Task, work: Parameters<typeof onShift<void>>[2]): Promise<Ordered> =>
    onShift(lease, { ...now, name: task.path }, async (post, shift, bareLog) => {
      if (!orderedResult(post.mirror, task)) await work(post, shift, bareLog);
      const result = orderedResult(post.mirror, task);
      if (!result) throw new Error(`The journal has no result for ${task.path}.`);
      return result;
    });

  const giveUp = (now: Try, lease: Lease, task: Task, fault?: string): Promise<Ordered> =>
    once(lease, now, task, (_post, _shift, bareLog) => abandon(task, fault, bareLog));

  async function standingOf(lease: Lease): Promise<Conclusion> {
    const record = await store.get(lease);
    if (!record || record.status === "running") throw new Superseded(lease);
    return { status: record.status as RunStatus, expiry: digestIn(record).expiry };
  }

  return {
    begin: (now, lease) =>
      onShift(lease, now, async (post, shift, bareLog) => {
        const { fault, hasExpired } = await begin(post, shift, now.counted, bareLog);
        return fault === undefined
          ? { ...outlineOf(post.mirror, 0), ...(hasExpired && { remainingMs: 0 }) }
          : undefined;
      }),
    async recall(_, lease, offset) {
      await roster.admit(lease);
      return roster.attend(lease, async ({ mirror }) => outlineOf(mirror, offset));
    },
    perform(now, lease, task, earlierAttempts) {
      const overall = { ...now, attempt: earlierAttempts + now.attempt };
      return once(lease, overall, task, (post, shift) => perform(task, post, shift)).catch((error: unknown) =>
        giveUp(overall, lease, task, lastingFault(error, now)),
      );
    },
    abandon: (now, ...rest) => giveUp({ ...now, attempt: LAST_WORD + now.attempt }, ...rest),
    async conclude(now, lease, halt) {
      const recheck = await onShift(lease, now, async (post, _shift, bareLog) => {
        if (post.mirror.state.finished) return [];
        return conclude(lease.id, post, halt, now.counted, bareLog).catch((error: unknown) =>
          endBare(post, bareLog, "failed", [lastingFault(error, now)]),
        );
      }).catch((error: unknown) => {
        // An earlier try ended the sitting, and its answer was lost.
        if (error instanceof Superseded) return [];
        throw error;
      });
      if (recheck.length > 0) return { recheck };
      const standing = await standingOf(lease);
      await store.release(lease);
      return standing;
    },
    decide: (_, key, decision) =>
      decide(store, key, decision, redact).catch((error: unknown) => {
        if (!(error instanceof ConfigurationError)) throw error;
        log(`A decision on run ${key.id} was dropped: ${error.message}`);
        return undefined;
      }),
  };
}

/** The words for the journal, if no later try would fare better. Otherwise it throws the error again. */
function lastingFault(error: unknown, { counted, cancelled, replaced }: Try): string {
  const isOutside = error instanceof StoreError || error instanceof Superseded || cancelled.aborted || replaced.aborted;
  if (isOutside || !(error instanceof ConfigurationError || counted >= MAX_ATTEMPTS)) throw error;
  return messageOf(error);
}
