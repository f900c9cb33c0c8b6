import { resolve } from "node:path";
import { DEFAULT_MAX_STEPS } from "../../review/constants.js";
import type { AgentType } from "../../review/definition.js";
import { judgeReview } from "../../review/judge-review.js";
import { firstMessage } from "../../review/target/first-message.js";
import { type PreparedTarget, prepareTarget } from "../../review/target/prepare.js";
import type { StepContext, StepResult } from "../../workflow/step.js";
import type { Reviewing } from "../cast.js";
import type { StepServices } from "../services.js";
import { interview } from "./interview.js";
import { windowWithin } from "./options.js";
import { readInput } from "./request.js";
import { stepResultOf } from "./verdict.js";

/** The other types make or map something, and vouch for nothing. */
const JUDGES: readonly AgentType[] = ["validator", "analyst", "forecaster"];

/** A scored review of a folder, a file or a change. */
export async function runReviewerStep(
  { reviewer, equip }: Reviewing,
  given: Record<string, unknown>,
  context: StepContext,
  { log }: StepServices,
): Promise<StepResult> {
  const { workspace, env, signal, runId } = context;
  const input = readInput(given, reviewer.name);
  const { target = ".", diff, thresholds, max_steps: maxSteps = DEFAULT_MAX_STEPS } = input;
  const prepared = await prepareTarget(
    { target: resolve(workspace.dir, target), diff },
    { cwd: workspace.dir, env, signal },
  );
  const { scope } = prepared;
  const { options, warnings, contextBudget } = equip(input);
  const contextWindow = await windowWithin(contextBudget, options);
  const prompt = firstMessage(reviewer, prepared, input);
  const { agentType, rubric } = reviewer;
  const mustRead = JUDGES.includes(agentType) && !isShownWhole(prepared);
  const said = await interview(
    { options: { ...options, contextWindow, cwd: scope.folder }, prompt, maxSteps, rubric, mustRead },
    context,
    log,
  );
  return stepResultOf(
    await judgeReview({ ...said, reviewer, scope, thresholds, runId, warnings: [...warnings, ...prepared.warnings] }),
  );
}

/** A change that fits in the first message can be judged from there. */
function isShownWhole({ change }: PreparedTarget): boolean {
  return change !== undefined && change.shortened + change.omitted === 0;
}
