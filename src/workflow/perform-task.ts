import { setTimeout as sleep } from "node:timers/promises";
import type { Activity } from "../core/activity.js";
import { Deadline } from "../core/deadline.js";
import { parseDuration } from "../core/duration.js";
import type { Environment } from "../core/environment.js";
import { adviseOn } from "../core/errors.js";
import { hashOf } from "../core/hash.js";
import { isDeeperThan, ownValue } from "../core/values.js";
import type { Workspace } from "../workspace/workspace.js";
import { enter, expand, feedbackIn, gather, isPerItem, leave, outputsOf } from "./compose.js";
import { type Frames, type Surroundings, stepOf } from "./frames.js";
import type { Completion, Task } from "./host.js";
import { MAX_DEPTH, TOO_DEEP } from "./plain-json.js";
import { expressionsOf, subplanOf } from "./plan.js";
import { type RunLog, readResult } from "./run-log.js";
import { clearsTheWay, type StepContext, type StepResult, type StepRunner, type StepStatus } from "./step.js";
import { lineageOf, topStepOf } from "./step-path.js";
import type { Step } from "./step-schemas.js";
import { conditionOf, render } from "./template.js";

/** What all the tasks of one run share. */
export interface RunContext {
  readonly id: string;
  readonly frames: Frames;
  readonly workspace: Workspace;
  /** Without provider keys. */
  readonly env: Environment;
  readonly log: RunLog;
  readonly runStep: StepRunner<Step>;
  report(path: string, activity: Activity): void;
  /** Called before the result is journalled, so that a step which counts as finished has left its handoff. */
  leaveHandoff(path: string, result: StepResult): void;
}

interface TimeLimit {
  readonly ms: number;
  readonly text: string;
}

const limitFor = (timeout: string): TimeLimit => ({
  ms: parseDuration(timeout) ?? 0,
  text: `its time limit of ${timeout}`,
});

/** Every wait has a bound. This one applies when neither the step nor the run sets its own. */
const DEFAULT_TIMEOUT = "1h";
const DEFAULT_LIMIT = limitFor(DEFAULT_TIMEOUT);

const ended = (status: StepStatus, error?: string): StepResult => ({ status, error, text: "", data: null });

/** Runs one task, with a record before it starts and one after. Throws only if the journal cannot be written. */
export async function performTask(task: Task, run: RunContext, signal: AbortSignal): Promise<Completion> {
  const { id, path, phase, round } = task;
  const around = await run.frames.of(task.frames);
  const step = stepOf(around.plan, id);
  if (task.attempt > 1 && step.retry_delay && phase !== "leave")
    await sleep(parseDuration(step.retry_delay), null, { signal }).catch(() => {});
  if (phase === "run") await run.log.record({ type: "step.started", step: path, id, round });

  const startedAt = performance.now();
  const limit = phase === "run" ? limitOf(step, around, run) : undefined;
  const deadline = limit && new Deadline(signal, Math.max(1, limit.ms));
  let result = await attempt(step, task, around, run, deadline?.signal ?? signal).catch((error: unknown) =>
    ended("failed", adviseOn(error)),
  );
  deadline?.dispose();
  if (deadline?.hasExpired)
    result = { ...ended("failed", `It was stopped at ${limit?.text}.`), text: result.text, asked: result.asked };
  else if (signal.aborted && !clearsTheWay(result.status))
    result = { ...result, status: "cancelled", error: undefined };

  if (phase === "run" && isDeeperThan(MAX_DEPTH, result.data))
    result = { ...ended("failed", `Its data ${TOO_DEEP}`), text: result.text, asked: result.asked };

  const count = phase === "expand" && Array.isArray(result.data) ? result.data.length : undefined;
  const isGate = (phase === "run" && "gate" in step) || undefined;
  if (phase !== "expand" && phase !== "enter") run.leaveHandoff(path, result);
  await run.log.recordResult(
    { step: path, id, phase, isGate, count, durationMs: Math.round(performance.now() - startedAt) },
    result,
  );
  return { path, status: result.status, isFinal: result.isFinal, route: result.route, count };
}

function limitOf(step: Step, { limit }: Surroundings, { log }: RunContext): TimeLimit | undefined {
  // An approval holds no process, and keeps its own time.
  if ("approval" in step) return undefined;
  const isBounded = limit || log.state.charter.plan.workflow.budget.time;
  const own = step.timeout !== undefined ? limitFor(step.timeout) : isBounded ? undefined : DEFAULT_LIMIT;
  const outer = limit && { ms: limit.at - performance.now(), text: `its workflow's time limit of ${limit.text}` };
  return own && (!outer || own.ms < outer.ms) ? own : outer;
}

interface OwnFacts {
  readonly round?: number;
  readonly index?: number;
  readonly feedback?: string;
  readonly item?: unknown;
  readonly answer?: unknown;
}

interface RunFacts extends Pick<RunContext, "id" | "env" | "log"> {
  readonly workspace: { readonly git?: { readonly branch?: string } };
}

/** Evaluates a workflow's expressions, given the results of the steps that they may name. */
export function evaluatorFor(
  { plan, inputs, message = "" }: Surroundings,
  { id, workspace, env, log }: RunFacts,
  results: ReadonlyMap<string, StepResult>,
  own: OwnFacts = {},
): (expression: string) => unknown {
  const facts: Record<string, unknown> = {
    ...own,
    id,
    message,
    feedback: own.feedback ?? "",
    branch: workspace.git?.branch,
    checks: log.state.charter.checks,
  };
  return (expression) =>
    expressionsOf(plan.workflow).evaluate(expression, {
      inputs: (name) => ownValue(inputs, name),
      run: (field) => facts[field],
      env: (name) => ownValue(env, name),
      item: own.item,
      steps: (name) => {
        const result = results.get(name);
        return result && { status: result.status, text: result.text, data: result.data, error: result.error ?? "" };
      },
    });
}

/** The work of a task, without its time limit and its records. */
export async function attempt(
  step: Step,
  task: Task,
  around: Surroundings,
  run: RunContext,
  signal: AbortSignal,
): Promise<StepResult> {
  const { log } = run;
  if (signal.aborted) return ended("cancelled");
  if (task.phase === "gather") return gather(task, log);
  if (task.phase === "leave") {
    const inner = await run.frames.of([...task.frames, task]);
    return leave(task, inner.plan, log, (results) => outputsOf(inner.plan, evaluatorFor(inner, run, results)));
  }

  const results = new Map<string, StepResult>();
  for (const [id, path] of task.reads) results.set(id, await log.resultOf(path));
  const failures: StepResult[] = [];
  for (const path of task.feedback) failures.push(await log.resultOf(path));
  const feedback = failures.map(feedbackIn).join("\n\n") || undefined;
  const item = task.item && ((await log.resultOf(task.item.list)).data as unknown[])[task.item.index];
  const own = { round: task.round, index: task.item?.index, feedback, item };
  const evaluate = evaluatorFor(around, run, results, own);

  if (step.if !== undefined && isPerItem(step, around.plan) === (task.item !== undefined)) {
    const isWanted = evaluate(conditionOf(step.if));
    if (typeof isWanted !== "boolean")
      throw new Error(`"if" gave ${JSON.stringify(isWanted)}, where true or false is needed.`);
    if (!isWanted) return ended("skipped");
  }
  if (task.phase === "expand") return expand(step, evaluate);
  const ownEnv = Object.fromEntries(
    Object.entries(step.env ?? {}).map(([name, value]) => [name, render(value, evaluate)]),
  );
  const subplan = subplanOf(around.plan, step.id);
  if (subplan && "uses" in step)
    return enter(step, subplan, evaluate, { message: around.message, env: { ...around.env, ...ownEnv } });

  const { path } = task;
  const retries = log.state.retries.get(path) ?? 0;
  const context: StepContext = {
    runId: run.id,
    path,
    key: `${run.id}/${path}${retries > 0 ? `#${retries}` : ""}`,
    get conversation() {
      return conversationOf(task, item, run);
    },
    isRetry: retries > 0 || task.attempt > 1,
    workspace: run.workspace,
    env: step.env || around.env ? { ...run.env, ...around.env, ...ownEnv } : run.env,
    ownEnv: { ...around.env, ...ownEnv },
    signal,
    budget: around.budget,
    message: around.message,
    handoffs: new Map([...results].filter(([id, { status }]) => step.needs.includes(id) && status !== "skipped")),
    feedback,
    evaluate,
    evaluatorWith: (answer) => evaluatorFor(around, run, results, { ...own, answer }),
    earlierResults: () => {
      const lineage = lineageOf(path);
      const earlier = log.state.history.filter(
        (event) => event.id === task.id && event.phase === "run" && lineageOf(event.step) === lineage,
      );
      return Promise.all(earlier.map((event) => readResult(log.blobs, event)));
    },
    saveLog: (text) => log.saveBlob(text),
    report: (activity) => run.report(path, activity),
  };
  return run.runStep(step, context);
}

/** A list can differ from round to round, so an item is known by its value as well as its place. */
function conversationOf({ id, path }: Task, item: unknown, run: RunContext): string {
  const lineage = lineageOf(path);
  const restarts = run.log.state.restarts.get(topStepOf(path)) ?? 0;
  return `${run.id}.${id}${lineage === id && restarts === 0 ? "" : `.${hashOf(JSON.stringify([lineage, item, restarts])).slice(0, 12)}`}`;
}
