import type { JournalKey, Lease } from "../store/store.js";
import type { Completion, Graph, Task } from "../workflow/host.js";
import type { RunStatus } from "../workflow/run-events.js";

// All that goes through Temporal: ids, step paths and statuses. Inputs, outputs, prompts and errors stay in the store.

export const WORKFLOW_TYPE = "gateworkRun";

export const workflowIdOf = ({ namespace, id }: JournalKey): string => `gatework/${namespace}/${id}`;

/** A sitting is named by the token of the lease that its tasks write the run's journal with. */
export interface Signals {
  /** The journal is ready for a sitting. */
  readonly proceed: { readonly token: number; readonly isCancelled?: boolean };
  /** With no token, it is for the latest sitting. */
  readonly cancel: { readonly token?: number };
  /** For other programs than Gatework, which cannot write the journal. They count only while the run is parked. */
  readonly approve: Verdict;
  readonly reject: Verdict;
}

export interface Verdict {
  readonly step?: string;
  readonly comment?: string;
  readonly by?: string;
}

export interface Decision extends Verdict {
  readonly decision: "approved" | "rejected" | "cancelled";
}

/** What the interpreter needs to take a sitting up, at its start or in the middle. */
export interface Outline {
  readonly graph: Graph;
  /** What is left of the time budget, which may be 0. */
  readonly remainingMs?: number;
  /** How many results the journal has, which is the `order` of the next. */
  readonly order: number;
  /** The first of the results to replay, and how many there are in all. */
  readonly known: readonly Completion[];
  readonly knownCount: number;
}

export interface Ordered {
  readonly completion: Completion;
  /** Its place among the journal's results. */
  readonly order: number;
}

/** Why a sitting's tasks were stopped, if they were. */
export type Halt = "cancelled" | "expired";

export type Conclusion =
  /** Gates that must judge the final tree before the run can end. */
  | { readonly recheck: readonly Task[] }
  | { readonly status: RunStatus; readonly expiry?: { readonly step: string; readonly at: number } };

/** Each may be tried again, on any worker, and does nothing twice. Each throws `SUPERSEDED` once the lease is lost. */
export interface Activities {
  /** Opens the workspace. Resolves with nothing if no step can run, for a reason that it has journalled. */
  begin(lease: Lease): Promise<Outline | undefined>;
  /** The outline again, with the results from `offset` on. */
  recall(lease: Lease, offset: number): Promise<Outline>;
  /** `earlierAttempts` are those of the activities that this one follows for the same task. */
  perform(lease: Lease, task: Task, earlierAttempts: number): Promise<Ordered>;
  /** Gives a task whose activity ended with no answer its one result, and fences out whoever may still be at it. */
  abandon(lease: Lease, task: Task, fault?: string): Promise<Ordered>;
  conclude(lease: Lease, halt?: Halt): Promise<Conclusion>;
  /** Journals a decision on a parked run, and resolves with the token of the sitting that follows, if one does. */
  decide(key: JournalKey, decision: Decision): Promise<number | undefined>;
}

/** The type of the failure of an activity whose sitting is over. */
export const SUPERSEDED = "Superseded";

/** The type of a failure that says nothing of the work itself: the store was away, or the worker was stopped. */
export const INTERRUPTED = "Interrupted";

/** What keeps failing, or keeps taking its worker down, must end. Tries that were `INTERRUPTED` do not count. */
export const MAX_ATTEMPTS = 12;

/** Where a queue's brief activities go, so that a run can be stopped while steps fill every worker. */
export const choreQueueOf = (taskQueue: string): string => `${taskQueue}/chores`;

/** What a workflow starts with, and hands to itself when its history has grown long. */
export interface Carried extends JournalKey {
  /** The tokens of the latest sitting that was asked for, cancelled, begun and ended. */
  readonly wanted?: number;
  readonly cancelled?: number;
  readonly begun?: number;
  readonly ended?: number;
  /** The history's length at which it starts anew. */
  readonly maxEvents?: number;
}
