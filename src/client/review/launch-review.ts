import { basename, relative } from "node:path";
import type { PlaceOptions } from "../../agent/options.js";
import { resolvePlace } from "../../agent/setup.js";
import { readResult } from "../../workflow/run-log.js";
import { foldRun, type RunState } from "../../workflow/run-state.js";
import type { Workflow } from "../../workflow/schema.js";
import type { StepResult } from "../../workflow/step.js";
import type { Bundle } from "../runs/charter.js";
import { launch } from "../runs/handle.js";
import type { RunOptions } from "../runs/options.js";
import { findRun, readRun, runsIn } from "../runs/report.js";
import { holdNewRun } from "../runs/start.js";
import { newRunId } from "../workflow.js";
import type { ReviewHandle, ReviewRequest, Sequel } from "./request.js";

const REVIEW_PREFIX = "review_";

/** A definition, in the engine's terms. */
export interface Translation {
  readonly workflow: Workflow;
  readonly inputs: Readonly<Record<string, unknown>>;
  readonly bundle: Bundle;
  readonly request: ReviewRequest;
  readonly sequel: Sequel | undefined;
}

/** Makes a result of a run, finished or not. `read` gives the result at a step path, if there is one. */
export type Fold<Result> = (
  runId: string,
  state: RunState,
  read: (path: string) => Promise<StepResult | undefined>,
) => Promise<Result>;

export async function foldReview<Result>(idPrefix: string, place: PlaceOptions, fold: Fold<Result>): Promise<Result> {
  const runs = await runsIn(resolvePlace(place));
  const record = await findRun(runs, idPrefix);
  const state = foldRun(record.id, await runs.store.read(record));
  return fold(record.id, state, async (path) => {
    const event = state.results.get(path);
    return event && readResult(runs, event);
  });
}

/** The target as the caller would name it. */
function titleOf({ target, diff }: ReviewRequest, cwd: string): string {
  const path = relative(cwd, target);
  const name = path === "" || /^\.\.(\/|$)/.test(path) ? basename(target) || target : path;
  return diff === undefined ? name : `${name} since ${diff}`;
}

/** Resolves once the run is journalled. Rejects, having spent nothing, if it cannot start. */
export async function launchReview<Result>(
  { workflow, inputs, bundle, request, sequel }: Translation,
  run: RunOptions,
  fold: Fold<Result>,
): Promise<ReviewHandle<Result>> {
  const id = newRunId(REVIEW_PREFIX);
  const place = resolvePlace(run);
  const start = {
    workflow: { ...workflow, inputs: { ...workflow.inputs, sequel: { type: "object" } } } satisfies Workflow,
    inputs: { ...inputs, sequel: JSON.parse(JSON.stringify(sequel ?? {})) },
    title: titleOf(request, run.cwd ?? "."),
  };
  const handle = launch({
    id,
    signal: run.abortController?.signal,
    hold: () => holdNewRun(id, { ...run, ...start }, bundle),
    read: async () => readRun(await runsIn(place), id),
  });
  await handle.status();
  const status = (): Promise<Result> => foldReview(id, run, fold);
  return {
    id,
    status,
    events: handle.events,
    wait: () => handle.wait().then(status),
    cancel: () => handle.cancel().then(status),
  };
}
