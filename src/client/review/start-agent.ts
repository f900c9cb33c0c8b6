import { resolvePlace } from "../../agent/setup.js";
import { childEnvironment } from "../../core/environment.js";
import type { Reviewer } from "../../review/definition.js";
import { ExecutionError } from "../../review/errors.js";
import type { AgentResult } from "../../review/result.js";
import { prepareTarget } from "../../review/target/prepare.js";
import type { RunOptions } from "../runs/options.js";
import { type Fold, launchReview } from "./launch-review.js";
import { inputOf, type ReviewHandle, type ReviewRequest, type Sequel } from "./request.js";

const STEP = "review";

/** One reviewer, as a run of one step. The target is checked before there is a run. */
export async function startAgent(
  reviewer: Reviewer,
  request: ReviewRequest,
  run: RunOptions,
  sequel?: Sequel,
): Promise<ReviewHandle<AgentResult>> {
  await prepareTarget(request, { cwd: run.cwd ?? ".", env: childEnvironment(resolvePlace(run).env) });
  const ref = `${reviewer.name}@${reviewer.version}`;
  const input = inputOf(request);
  const given = Object.fromEntries(Object.keys(input).map((name) => [name, `\${{ inputs.review.${name} }}`]));
  // Written out, so that its key is looked for before the run starts.
  const model = request.model?.includes("{{") === false ? { model: request.model } : {};
  const workflow = {
    name: reviewer.name,
    inputs: { review: { type: "object" } },
    steps: [{ id: STEP, uses: ref, with: { ...given, ...model } }],
  } as const;
  const bundle = { workflows: {}, reviewers: { [ref]: reviewer } };
  return launchReview({ workflow, inputs: { review: input }, bundle, request, sequel }, run, foldLoneAgent);
}

export const foldLoneAgent: Fold<AgentResult> = async (_, { finished }, read) => {
  const step = await read(STEP);
  if (step?.data) return step.data as AgentResult;
  throw new ExecutionError(
    step?.error ?? finished?.errors[0] ?? `The review was ${finished ? "cancelled" : "not finished"}.`,
  );
};
