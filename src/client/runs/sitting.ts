import { relative } from "node:path";
import type { Activity } from "../../core/activity.js";
import { Budget } from "../../core/budget.js";
import { parseDuration } from "../../core/duration.js";
import { Gates } from "../../steps/gate-step.js";
import type { StepServices } from "../../steps/services.js";
import { stepRunner } from "../../steps/step-runner.js";
import { Frames, type Surroundings } from "../../workflow/frames.js";
import type { RunContext } from "../../workflow/perform-task.js";
import { stepsIn } from "../../workflow/plan.js";
import type { Charter } from "../../workflow/run-events.js";
import type { RunLog } from "../../workflow/run-log.js";
import type { Used } from "../../workflow/run-state.js";
import type { Workspace } from "../../workspace/workspace.js";
import { reportSoFar } from "./conclude.js";
import type { Equipment } from "./equip.js";
import { handoffFolder, leaveHandoff, runFolder } from "./folders.js";

/** One stretch of a run in one process: from its start or a resume, until it ends, parks or dies. */
export interface Sitting {
  readonly id: string;
  readonly equipment: Equipment;
  readonly log: RunLog;
  readonly used: Used;
  readonly budget: Budget;
  report(step: string | undefined, activity: Activity): void;
}

/** The run's one allowance, less what earlier sittings spent. */
export function budgetOf({ plan }: Charter, used: Used, parent?: Budget): Budget {
  const { usd, tokens } = plan.workflow.budget;
  const budget = new Budget({ usd, tokens }, parent);
  for (const charge of used.charges) {
    budget.carryOver(charge.spend);
    budget.models.add(charge.model);
  }
  return budget;
}

/** All that performing a task needs. */
export interface Stage {
  readonly context: RunContext;
  readonly root: Surroundings;
  readonly services: StepServices;
  readonly gates: Gates;
}

/** What is left of the run's time, if it has a limit. */
export function timeLeftMs({ plan }: Charter, { activeMs }: Used): number | undefined {
  const { time } = plan.workflow.budget;
  return time === undefined ? undefined : Math.max(1, (parseDuration(time) ?? 0) - activeMs);
}

/** The caller closes them. */
export function gatesFor({ equipment, log }: Pick<Sitting, "equipment" | "log">, workspace: Workspace): Gates {
  const { home, env, sandbox, hidden } = equipment;
  const { plan, checks, setup } = log.state.charter;
  return new Gates({
    ...{ home, env, sandbox, hidden, checks, setup },
    dir: workspace.dir,
    git: workspace.git,
    protect: liftedBy(log.state.charter, workspace),
    carry: plan.workflow.workspace.carry ?? [],
    remember: (key, make) => log.remember(key, make),
  });
}

export function stage(sitting: Sitting, workspace: Workspace, gates: Gates = gatesFor(sitting, workspace)): Stage {
  const { id, equipment, log, used, budget, report } = sitting;
  const { home, env, cast, redact } = equipment;
  const { plan, inputs, message } = log.state.charter;
  const isJudged = stepsIn(plan).some((step) => "gate" in step);
  const root = { plan, inputs, message, budget };
  const services = {
    cast,
    gates,
    log,
    isJudged,
    dir: runFolder(home, id),
    reportSoFar: () => reportSoFar(sitting, workspace),
  };
  const handoffs = handoffFolder(home, id);
  const context: RunContext = {
    ...{ id, workspace, env, log, report },
    frames: new Frames(root, log, used),
    runStep: stepRunner(services),
    leaveHandoff: (path, { text, data }) => leaveHandoff(handoffs, path, redact({ text, data })),
  };
  return { context, root, services, gates };
}

/** In the user's own folder, an edit to the workflow that they resumed with shows up among the run's changes. */
function liftedBy({ isRevised, definition: { source }, cluster }: Charter, { git, worktree }: Workspace): string[] {
  if (!isRevised || source === undefined || !git || worktree || cluster?.travel) return [];
  return [`!/${relative(git.repository.root, source).replace(/[*?[\]{}()!\\]/g, "\\$&")}`];
}
