import { existsSync } from "node:fs";
import { resolvePlace } from "../../agent/setup.js";
import { overlay } from "../../core/check-options.js";
import { BusyError, ConfigurationError } from "../../core/errors.js";
import { Journal } from "../../store/journal.js";
import type { StepOutcome } from "../../workflow/host.js";
import { type Plan, stepsIn, subplanOf } from "../../workflow/plan.js";
import { currentPaths, downstreamOf, standingFailures, standingsOf } from "../../workflow/resume-points.js";
import type { Charter, RunEvent, RunResumed } from "../../workflow/run-events.js";
import { foldRun, type RunState, usedBy } from "../../workflow/run-state.js";
import { clearsTheWay } from "../../workflow/step.js";
import type { Step } from "../../workflow/step-schemas.js";
import { withLimits } from "./charter.js";
import { decisionFor, whyUndecidable } from "./decision.js";
import { equipRun } from "./equip.js";
import type { HeldRun } from "./execute.js";
import { type Given, settle } from "./operator.js";
import { type ResumeOptions, type RunOptions, recordable } from "./options.js";
import { findRun, runsIn } from "./report.js";
import { reviseCharter } from "./revise.js";

interface Intent {
  /** No step is to run. */
  readonly isToCancel?: boolean;
  /** Asked once the run is claimed, since another process may have dealt with it a moment ago. */
  isDue?(state: RunState): boolean;
}

/**
 * Claims a run that died, waits or failed, and works out how it goes on. Nothing is journalled unless it can.
 * `undefined` for a run that has passed, and so has nothing left to do.
 */
export async function holdOldRun(
  idPrefix: string,
  options: ResumeOptions,
  { isToCancel = false, isDue }: Intent = {},
): Promise<HeldRun | undefined> {
  const { storeDir, namespace, env } = resolvePlace(options);
  const blobs = await runsIn({ storeDir, namespace, env });
  const key = await findRun(blobs, idPrefix);
  if (key.entrusted) await (await import("../cluster/hand-over.js")).reclaimIfDropped(key.entrusted, blobs, env);
  // The run's log redacts each event before it gets here.
  const journal = await Journal.claim<RunEvent>(blobs.store, key, (value) => value).catch(async (cause: unknown) => {
    if (!(cause instanceof BusyError)) throw cause;
    const why = options.approval
      ? whyUndecidable(foldRun(key.id, await blobs.store.read(key)))
      : "is busy: another process is running it. Wait for it, or cancel it.";
    throw new BusyError(`Run ${key.id} ${why}`, { cause });
  });
  if (!journal) throw new ConfigurationError(`Run ${key.id} is gone.`);

  try {
    const stored = await blobs.store.read(key, { withChildren: true });
    const state = foldRun(key.id, stored);
    const status = state.finished?.status;
    const isWanted = isDue?.(state) ?? true;
    const decided = isWanted && options.approval ? decisionFor(state, options.approval) : [];
    const isOver = isToCancel
      ? status !== undefined && status !== "waiting"
      : status === "passed" && options.from === undefined;
    if (isOver || !isWanted) {
      await journal.close();
      return undefined;
    }

    const { cluster, cwd } = state.charter;
    // It takes no project to steer a cluster's run, or to end one whose folder is gone.
    const isAway = (cluster !== undefined || isToCancel) && !existsSync(cwd);
    const recalled = optionsFor(state.charter, options, isToCancel || cluster !== undefined);
    const given = settle(isAway ? { ...recalled, cwd: "." } : recalled);
    const outcomes = await standingsOf(state);
    const { resumed, warnings } =
      isToCancel || options.approval
        ? unchanged(state, given)
        : planResume(state, outcomes, isAway ? { ...options, keepDefinition: true } : options, given);
    const charter = resumed.charter ?? state.charter;
    const equipment = await equipRun(
      isAway ? withNothingToDo(charter) : charter,
      given,
      isToCancel || cluster ? [] : stepsThatMayRun(charter.plan, outcomes, resumed.restart),
    );
    const opening = [resumed, ...decided, ...warnings.map((message) => ({ type: "run.warned", message }) as const)];
    return { id: key.id, journal, blobs, state, equipment, opening, used: usedBy(stored) };
  } catch (error) {
    await journal.close();
    throw error;
  }
}

function withNothingToDo({ plan, ...charter }: Charter): Charter {
  const workflow = { ...plan.workflow, steps: [], sandbox: { ...plan.workflow.sandbox, mode: "off" as const } };
  return { ...charter, git: undefined, plan: { ...plan, workflow, subplans: {} } };
}

/** A guard that the run began with must not fall away because another process resumes it. */
function optionsFor(
  { options: recorded, unrecordedOptions, cwd }: Charter,
  options: ResumeOptions,
  runsNothing: boolean,
): RunOptions {
  const lost = runsNothing
    ? []
    : unrecordedOptions.filter((name) => options[name as keyof ResumeOptions] === undefined);
  if (lost.length > 0) {
    throw new ConfigurationError(
      `The run began with options that cannot be stored: ${lost.join(", ")}. Give them again, to resumeWorkflow().`,
    );
  }
  return { ...overlay<RunOptions>(recorded, options), cwd };
}

interface Resumption {
  readonly resumed: RunResumed;
  readonly warnings: readonly string[];
}

/** The recorded workflow, with any limits and options that the caller now gives. */
function unchanged({ charter: recorded }: RunState, given: Given, revised: Charter = recorded): Resumption {
  const charter = { ...revised, plan: withLimits(revised.plan, given.run), options: recordable(given.run).options };
  const isSame = JSON.stringify(charter) === JSON.stringify(recorded);
  return {
    resumed: { type: "run.resumed", charter: isSame ? undefined : charter, forget: [], restart: [] },
    warnings: [],
  };
}

function planResume(
  state: RunState,
  outcomes: readonly StepOutcome[],
  { from, keepDefinition }: ResumeOptions,
  given: Given,
): Resumption {
  const revision = keepDefinition ? undefined : reviseCharter(state.charter, outcomes, from, given);
  const { plan } = revision?.charter ?? state.charter;
  const restart = new Set([...(from === undefined ? [] : downstreamOf(plan, from)), ...(revision?.changed ?? [])]);
  const forget = [...new Set([...standingFailures(outcomes), ...currentPaths(state, outcomes, restart)])];
  return {
    resumed: { ...unchanged(state, given, revision?.charter).resumed, forget, restart: [...restart] },
    warnings: revision?.warnings ?? [],
  };
}

/** A key or a program that only finished steps needed is not asked for again. A loop may bring any step back. */
function stepsThatMayRun(plan: Plan, outcomes: readonly StepOutcome[], restart: readonly string[]): Step[] {
  const done = new Set(
    outcomes
      .filter(({ id, status, rounds }) => rounds > 0 && clearsTheWay(status) && !restart.includes(id))
      .map(({ id }) => id),
  );
  if (plan.steps.some(({ id, onFail }) => onFail && !done.has(id))) return stepsIn(plan);
  return plan.workflow.steps
    .filter(({ id }) => !done.has(id))
    .flatMap((step) => {
      const subplan = subplanOf(plan, step.id);
      return subplan ? stepsIn(subplan) : step;
    });
}
