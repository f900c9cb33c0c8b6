import {
  ActivityCancellationType,
  ApplicationFailure,
  proxyActivities,
  TimeoutFailure,
  workflowInfo,
} from "@temporalio/workflow";
import { type Activities, choreQueueOf, INTERRUPTED, MAX_ATTEMPTS, SUPERSEDED } from "../protocol.js";

const OPTIONS = {
  // A step's own time limit is kept by whoever performs it.
  startToCloseTimeout: "365 days",
  heartbeatTimeout: "10 seconds",
  cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
  retry: { initialInterval: "200 ms", maximumInterval: "30 seconds" },
} as const;

/** It runs set-up and baselines, and so waits its turn among the steps. */
export const begin: Activities["begin"] = proxyActivities<Activities>(OPTIONS).begin;

/** They are tried until a worker says that it is of no use, which fails the workflow. */
export function chores(): Omit<Activities, "begin" | "perform"> {
  return proxyActivities<Activities>({ ...OPTIONS, taskQueue: choreQueueOf(workflowInfo().taskQueue) });
}

export function performOn(taskQueue: string | undefined, summary: string): Activities["perform"] {
  const retry = { ...OPTIONS.retry, maximumAttempts: MAX_ATTEMPTS };
  return proxyActivities<Activities>({ ...OPTIONS, retry, taskQueue, summary }).perform;
}

/** What the worker said of an activity that failed, if it lived to say anything. */
export function faultIn(error: unknown): ApplicationFailure | undefined {
  return error instanceof Error && error.cause instanceof ApplicationFailure ? error.cause : undefined;
}

/** Whether an activity used its tries up only because an outage or a stopping worker took some of them. */
export function wasInterrupted(error: unknown): boolean {
  const cause = error instanceof Error ? error.cause : undefined;
  if (cause instanceof TimeoutFailure) return Number(cause.lastHeartbeatDetails) > 0;
  const fault = faultIn(error);
  return !!fault && !fault.nonRetryable && (fault.type === INTERRUPTED || Number(fault.details?.[0]) > 0);
}

export const isSuperseded = (error: unknown): boolean => faultIn(error)?.type === SUPERSEDED;
