import { Channel } from "../../core/channel.js";
import { Deadline } from "../../core/deadline.js";
import { publicEvent, type WorkflowEvent } from "./events.js";
import type { Caller, HeldRun } from "./execute.js";
import type { RunReport } from "./report.js";

export interface WorkflowHandle {
  readonly id: string;
  /** The run as it stands. */
  status(): Promise<RunReport>;
  /** The steps since this handle was made, and their activity from now, until the run ends or parks. It never slows the run. */
  events(): AsyncIterable<WorkflowEvent>;
  /** A run that fails or parks resolves, with its status. Only one that cannot start, or cannot be journalled, rejects. */
  wait(): Promise<RunReport>;
  /** Stops the steps that are running, saves the work so far, and resolves like `wait`. */
  cancel(): Promise<RunReport>;
}

export interface Launch extends Pick<Caller, "elsewhere"> {
  /** The run's id, or the start of it. */
  readonly id: string;
  readonly signal: AbortSignal | undefined;
  /** Resolves with nothing if there is nothing to run. */
  hold(cancel: AbortSignal): Promise<HeldRun | undefined>;
  read(id: string): Promise<RunReport>;
}

export function launch({ id: given, signal, hold, read, elsewhere }: Launch): WorkflowHandle {
  const cancellation = new Deadline(signal);
  const past: WorkflowEvent[] = [];
  const readers: Channel<WorkflowEvent>[] = [];
  let [id, isOver] = [given, false];
  let markBegun = (): void => {};
  const begun = new Promise<void>((resolve) => (markBegun = resolve));
  const listen: Caller["listen"] = (recorded) => {
    markBegun();
    const event = publicEvent(id, recorded);
    if (!event) return;
    if (event.type !== "activity") past.push(event);
    for (const reader of readers) void reader.send(event);
  };

  // The engine is loaded here, so that a program that only runs agents never pays for it.
  const done = Promise.all([hold(cancellation.signal), import("./execute.js")])
    .then(async ([held, { executeRun }]) => {
      if (!held) return;
      id = held.id;
      if (held.opening[0]?.type !== "run.resumed")
        listen({ type: "run.started", charter: held.equipment.redact(held.state.charter) });
      await executeRun(held, { cancel: cancellation.signal, listen, elsewhere });
    })
    .then(() => read(id))
    .finally(() => {
      isOver = true;
      cancellation.dispose();
      for (const reader of readers) reader.close();
    });
  // The caller hears of a rejection through the handle, whenever they ask.
  done.catch(() => {});

  return {
    get id() {
      return id;
    },
    status: () => Promise.race([begun, done]).then(() => read(id)),
    async *events() {
      const reader = new Channel<WorkflowEvent>();
      for (const event of past) void reader.send(event);
      if (isOver) reader.close();
      else readers.push(reader);
      yield* reader;
      await done;
    },
    wait: () => done,
    cancel: () => {
      cancellation.abort();
      return done;
    },
  };
}
