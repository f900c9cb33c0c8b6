import { setTimeout as sleep } from "node:timers/promises";
import { journalledActivities } from "../../agent/activity.js";
import type { SessionEvent } from "../../agent/session-events.js";
import type { Temporal } from "../../cluster/temporal.js";
import { messageOf, StoreError } from "../../core/errors.js";
import { addSpend, NO_SPEND, type Spend } from "../../core/spend.js";
import type { StoredEvent } from "../../store/store.js";
import type { RunEvent } from "../../workflow/run-events.js";
import { readResult } from "../../workflow/run-log.js";
import type { Caller, HeldRun } from "../runs/execute.js";
import { handoffFolder, leaveHandoff } from "../runs/folders.js";
import { Stopper } from "./stopper.js";

const QUICKEST_POLL_MS = 25;
const SLOWEST_POLL_MS = 500;
const CHECK_MS = 10_000;
/** How long the store may be away. */
const OUTAGE_MS = 5 * 60_000;
const BATCH = 200;

/**
 * Passes on a sitting's events as workers journal them, and keeps the run's state in step. Resolves with whether it saw
 * the sitting end. It sits out a restart of Temporal or the store.
 */
export async function follow(held: HeldRun, temporal: Temporal, afterSeq: number, caller: Caller): Promise<boolean> {
  const { id, blobs, state } = held;
  const { lease } = held.journal;
  const [relay, stopper] = [new Relay(held, caller, afterSeq), new Stopper(held, temporal, caller.reason)];
  let [pollMs, checkedAt, readAt] = [QUICKEST_POLL_MS, performance.now(), performance.now()];
  for (; ; await sleep(pollMs)) {
    const isToStop = caller.cancel.aborted && !state.finished;
    try {
      // The record is read first, so that the events of a sitting which it calls over are all there.
      const isOver = (await blobs.store.get(lease))?.entrusted?.token !== lease.token;
      const hasNews = await relay.catchUp();
      if (isOver || relay.isOvertaken) return state.finished !== undefined;
      readAt = performance.now();
      pollMs = hasNews ? QUICKEST_POLL_MS : Math.min(SLOWEST_POLL_MS, pollMs * 1.3);

      if (isToStop && caller.isSuspending?.()) return false;
      if (isToStop) await stopper.insist(hasNews);
      if (readAt - checkedAt < CHECK_MS) continue;
      // The worker that ended it died before it let go, and there is nothing left to see.
      if (state.finished && caller.cancel.aborted) return true;
      if (!(await temporal.hasRun(lease).catch(() => true))) {
        const fault = await temporal.faultOf(lease).catch(() => undefined);
        if (fault)
          caller.listen({ type: "run.warned", message: `Temporal's workflow for this run has ended. ${fault}` });
        await blobs.store.release(lease);
      }
      checkedAt = performance.now();
    } catch (cause) {
      if (!(cause instanceof StoreError)) throw cause;
      pollMs = SLOWEST_POLL_MS;
      if (!caller.cancel.aborted && performance.now() - readAt < OUTAGE_MS) continue;
      throw new StoreError(`${messageOf(cause)} Run ${id} goes on once the store is back: gatework show ${id}`, {
        cause,
      });
    }
  }
}

/** Tells the caller what a run on this machine would, as far as the journals have it. */
class Relay {
  /** A later sitting has begun. */
  isOvertaken = false;
  private spend: Spend;
  /** By session. Only its prompts name their step. */
  private readonly steps = new Map<string, string>();

  constructor(
    private readonly held: HeldRun,
    private readonly caller: Caller,
    private afterSeq: number,
  ) {
    this.spend = held.used.charges.map(({ spend }) => spend).reduce(addSpend, NO_SPEND);
  }

  /** Resolves with whether there was anything new. */
  async catchUp(): Promise<boolean> {
    const { blobs, journal, state } = this.held;
    const from = this.afterSeq;
    for (let isAtEnd = false; !isAtEnd; ) {
      const batch = await blobs.store.read(journal.lease, {
        afterSeq: this.afterSeq,
        withChildren: true,
        limit: BATCH,
      });
      for (const stored of batch) {
        this.isOvertaken = stored.event.type === "run.resumed" && stored.journal === this.held.id;
        if (this.isOvertaken) return true;
        if (!state.finished) await this.take(stored);
        this.afterSeq = stored.seq;
      }
      isAtEnd = batch.length < BATCH;
    }
    return this.afterSeq > from;
  }

  /** What may fail comes first, so that an event which is taken again counts once. */
  private async take({ journal, event: stored }: StoredEvent): Promise<void> {
    const { id, blobs, state, equipment } = this.held;
    const event = journal === id ? (stored as RunEvent) : undefined;
    if (event?.type === "step.finished" && event.phase !== "expand" && event.phase !== "enter")
      leaveHandoff(handoffFolder(equipment.home, id), event.step, await readResult(blobs, event));
    const { spend } = stored as { readonly spend?: Spend };
    if (spend) this.spend = addSpend(this.spend, spend);
    if (event) {
      state.apply(event);
      return this.caller.listen(event);
    }
    if (stored.step !== undefined) this.steps.set(journal, stored.step);
    const step = this.steps.get(journal);
    for (const activity of step === undefined ? [] : journalledActivities(stored as SessionEvent))
      this.caller.listen({ type: "activity", step, ...activity, spend: this.spend });
    if (stored.type === "query.finished") this.steps.delete(journal);
  }
}
