import { hostname } from "node:os";
import type { ApplicationFailure } from "@temporalio/activity";
import type { Worker } from "@temporalio/worker";
import { Deadline } from "../core/deadline.js";
import { GateworkError, messageOf, StoreError } from "../core/errors.js";
import { headline } from "../core/text.js";
import { once } from "../core/values.js";
import { loadActivity, loadWorker } from "./packages.js";
import { type Activities, choreQueueOf, INTERRUPTED, MAX_ATTEMPTS, SUPERSEDED } from "./protocol.js";
import type { TemporalSettings } from "./settings.js";
import { StrangerError } from "./stranger.js";
import { unreachable } from "./temporal.js";
import { workflowBundle } from "./workflow-bundle.js";

/** One try at an activity. */
export interface Try {
  /** The same in each try of the activity, and in no other. */
  readonly name: string;
  /** From 1. */
  readonly attempt: number;
  /** The same, without the tries that an outage or a stopping worker cut short. */
  readonly counted: number;
  /** The run wants it stopped, and still wants to hear how it ended. */
  readonly cancelled: AbortSignal;
  /** Another worker has it, or is to: nothing more may be recorded. */
  readonly replaced: AbortSignal;
}

export type Handlers = {
  readonly [Name in keyof Activities]: (
    now: Try,
    ...args: Parameters<Activities[Name]>
  ) => ReturnType<Activities[Name]>;
};

export interface Posting {
  readonly settings: TemporalSettings;
  readonly home: string;
  readonly queues: readonly string[];
  /** For each queue. */
  readonly maxSteps: number;
  readonly handlers: Readonly<Record<string, (now: Try, ...args: never[]) => Promise<unknown>>>;
  /** What the log is told of a fault, and whether another try is of any use. */
  explain(error: unknown): { readonly message: string; readonly fate: "retry" | "fail" | "superseded" };
  log(message: string): void;
}

export interface Polling {
  /** Resolves once it has been stopped, and rejects if it cannot go on. */
  readonly done: Promise<void>;
  /** Takes no more work. What has not ended within `patienceMs` is left to other workers. */
  stop(patienceMs: number): Promise<void>;
}

const HEARTBEAT_MS = 1000;
const MAX_CHORES = 16;

const identity = (): string => `gatework ${process.pid}@${hostname()}`;

/** Temporal's runtime is one to a process, so the last worker to start gets its warnings. */
let logLine: Posting["log"] = () => {};

const installRuntime = once(async (): Promise<void> => {
  const { Runtime, DefaultLogger, makeTelemetryFilterString } = await loadWorker();
  const logger = new DefaultLogger("ERROR", ({ message, meta }) =>
    logLine(`Temporal: ${message} ${headline(messageOf(meta?.error ?? ""), 300)}`.trim()),
  );
  const logging = { filter: makeTelemetryFilterString({ core: "ERROR", other: "ERROR" }), forward: {} };
  try {
    Runtime.install({ logger, shutdownSignals: [], telemetryOptions: { logging } });
  } catch {
    // The host program uses Temporal too, and has set it up its own way.
  }
});

export async function startPolling(posting: Posting): Promise<Polling> {
  const { settings, queues } = posting;
  const { NativeConnection, Worker } = await loadWorker();
  logLine = posting.log;
  await installRuntime();
  const { address, tls, apiKey, namespace } = settings;
  const bundle = await workflowBundle(posting.home);
  const connection = await NativeConnection.connect({ address, tls, apiKey }).catch((error: unknown) =>
    Promise.reject(unreachable(settings, error)),
  );
  const leaving = new Deadline(undefined);
  const activities = await activitiesOf(posting, leaving.signal);
  const workers: Worker[] = [];
  const shared = {
    ...{ connection, namespace, activities, identity: identity() },
    // A cancellation arrives only as the answer to a heartbeat.
    maxHeartbeatThrottleInterval: HEARTBEAT_MS,
    // Each poll that a paused or vanished worker leaves open swallows a try, and holds its step up until that times out.
    maxConcurrentActivityTaskPolls: 1,
    shutdownGraceTime: "24 days",
  } as const;
  for (const taskQueue of queues) {
    workers.push(
      await Worker.create({
        ...shared,
        taskQueue,
        workflowBundle: bundle,
        maxConcurrentActivityTaskExecutions: posting.maxSteps,
        // How long a run waits for the worker that last had its history, which may be dead.
        stickyQueueScheduleToStartTimeout: "2 seconds",
      }),
      await Worker.create({
        ...shared,
        taskQueue: choreQueueOf(taskQueue),
        maxConcurrentActivityTaskExecutions: MAX_CHORES,
      }),
    );
  }
  const shutDown = (): void => {
    for (const worker of workers) if (worker.getState() === "RUNNING") worker.shutdown();
  };
  const runs = workers.map((worker) =>
    worker.run().catch((error: unknown) => {
      leaving.abort();
      shutDown();
      throw error;
    }),
  );
  const done = Promise.allSettled(runs)
    .then(() => connection.close())
    .then(() => Promise.all(runs))
    .then(() => {});
  return {
    done,
    async stop(patienceMs) {
      shutDown();
      const timer = setTimeout(leaving.abort, patienceMs);
      await done.finally(() => clearTimeout(timer));
    },
  };
}

async function activitiesOf({ handlers, explain, log }: Posting, leaving: AbortSignal): Promise<object> {
  const { Context, ApplicationFailure, CancelledFailure } = await loadActivity();
  const entries = Object.entries(handlers).map(([type, handle]) => [
    type,
    async (...args: unknown[]): Promise<unknown> => {
      const context = Context.current();
      const { attempt, activityId, workflowExecution } = context.info;
      const [cancelled, replaced] = [new Deadline(undefined), new Deadline(leaving)];
      const hear = (): void => (context.cancellationDetails?.cancelRequested ? cancelled : replaced).abort();
      context.cancellationSignal.addEventListener("abort", hear);
      // A heartbeat's details are all that Temporal hands from one try to the next.
      const excused = Number(context.info.heartbeatDetails ?? 0);
      const counted = attempt - excused;
      const heartbeat = setInterval(() => context.heartbeat(excused), HEARTBEAT_MS);
      const name = `${workflowExecution?.runId} ${activityId}`;
      try {
        const now: Try = { name, attempt, counted, cancelled: cancelled.signal, replaced: replaced.signal };
        return await (handle as (now: Try, ...rest: unknown[]) => Promise<unknown>)(now, ...args);
      } catch (error) {
        if (cancelled.signal.aborted) throw new CancelledFailure("cancelled");
        const { message, fate } = explain(error);
        if (fate !== "superseded") log(`${workflowExecution?.workflowId}, ${type}, try ${attempt}: ${message}`);
        const failure = failureOf(error, fate, counted, replaced.signal.aborted);
        if (failure.type === INTERRUPTED) context.heartbeat(excused + 1);
        throw ApplicationFailure.create({ ...failure, details: [excused] });
      } finally {
        clearInterval(heartbeat);
        replaced.dispose();
      }
    },
  ]);
  return Object.fromEntries(entries);
}

/** An error's own words may quote an input or an output, so Temporal is told only its kind. */
function failureOf(
  error: unknown,
  fate: ReturnType<Posting["explain"]>["fate"],
  counted: number,
  isReplaced: boolean,
): Parameters<typeof ApplicationFailure.create>[0] {
  if (fate === "superseded") return { type: SUPERSEDED, message: "Its sitting is over.", nonRetryable: true };
  // However often that has happened, the next worker need not wait.
  if (isReplaced) return { type: INTERRUPTED, message: "Its worker was stopped.", nextRetryDelay: 1 };
  const nonRetryable = fate === "fail" || counted >= MAX_ATTEMPTS;
  // Another worker may have the right store, and no wait will mend this one's.
  if (error instanceof StrangerError) return { message: error.message, nonRetryable, nextRetryDelay: 200 };
  const code = error instanceof GateworkError ? error.code : "a fault";
  const message = `The worker "${identity()}" met ${code}. Its log has the details.`;
  return error instanceof StoreError ? { type: INTERRUPTED, message } : { message, nonRetryable };
}
