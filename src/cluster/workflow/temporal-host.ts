import { CancellationScope, condition, workflowInfo } from "@temporalio/workflow";
import type { Lease } from "../../store/store.js";
import type { Completion, Graph, Task } from "../../workflow/host.js";
import type { Launched } from "../../workflow/replaying-host.js";
import { MAX_ATTEMPTS, type Ordered, type Outline } from "../protocol.js";
import { chores, faultIn, isSuperseded, performOn, wasInterrupted } from "./activities.js";

const NO_ANSWER = "Each worker that took it up died, or stopped answering.";

/** Runs tasks as activities, and hands their results over in the order that the journal has them. */
export class TemporalHost {
  /** Set once a task has been put off until the next history, and none is left running in this one. */
  isSpent = false;
  private readonly running = new Set<CancellationScope>();
  private order: number;
  private isFull = false;
  private isStopped = false;

  constructor(
    private readonly lease: Lease,
    private readonly outline: Outline,
    private readonly maxEvents: number,
  ) {
    this.order = outline.order;
  }

  readonly launch = (task: Task): Launched => {
    const { historyLength, continueAsNewSuggested } = workflowInfo();
    // Each history gets something done, or a run whose replay alone fills one would never end.
    const hasAdvanced = this.order > this.outline.order;
    this.isFull ||= hasAdvanced && (historyLength >= this.maxEvents || continueAsNewSuggested);
    if (this.isFull) {
      this.isSpent = this.running.size === 0;
      return { done: new Promise(() => {}), stop: () => {} };
    }
    const scope = new CancellationScope();
    return { done: this.perform(task, scope), stop: () => scope.cancel() };
  };

  /** Stops the tasks that are running. Those that are launched later end as cancelled. */
  stop(): void {
    this.isStopped = true;
    for (const scope of this.running) scope.cancel();
  }

  async perform(task: Task, scope = new CancellationScope()): Promise<Completion> {
    this.running.add(scope);
    try {
      const { completion, order } = await this.resultOf(task, scope);
      // Whoever replays the journal must be led to the same decisions, so they are made in its order.
      await condition(() => this.order >= order);
      this.order = Math.max(this.order, order + 1);
      return completion;
    } finally {
      this.running.delete(scope);
      this.isSpent = this.isFull && this.running.size === 0;
    }
  }

  private async resultOf(task: Task, scope: CancellationScope): Promise<Ordered> {
    const { lease, outline } = this;
    const perform = performOn(queueOf(outline.graph, task), task.path);
    for (let attempts = 0; !this.isStopped && !scope.consideredCancelled; attempts += MAX_ATTEMPTS) {
      try {
        return await scope.run(() => perform(lease, task, attempts));
      } catch (error) {
        if (isSuperseded(error)) throw error;
        if (!scope.consideredCancelled && !wasInterrupted(error))
          return chores().abandon(lease, task, faultIn(error)?.message ?? NO_ANSWER);
      }
    }
    return chores().abandon(lease, task);
  }
}

/** Only a step's work is routed. What opens and closes a fan-out or a sub-workflow needs no special worker. */
function queueOf(root: Graph, { phase, frames, id }: Task): string | undefined {
  if (phase !== "run") return undefined;
  let [graph, queue]: [Graph | undefined, string | undefined] = [root, undefined];
  for (const name of [...frames.map((frame) => frame.id), id]) {
    const step: Graph["steps"][number] | undefined = graph?.steps.find((each) => each.id === name);
    [graph, queue] = [step?.graph, step?.runsOn ?? queue];
  }
  return queue;
}
