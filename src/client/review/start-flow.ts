import { keysGivenIn, resolvePlace } from "../../agent/setup.js";
import { childEnvironment } from "../../core/environment.js";
import { messageOf } from "../../core/errors.js";
import { translateFlow } from "../../definitions/udl/flows/translate.js";
import type { Resolve, ResolvedDefinition } from "../../review/definition.js";
import { ExecutionError, PipelineError, PreflightError, WorkflowError } from "../../review/errors.js";
import { type Flow, type FlowNode, flowsIn, VERDICT } from "../../review/flows/flow.js";
import { type FlowResult, foldRoot } from "../../review/flows/fold.js";
import { spendMetrics } from "../../review/metrics.js";
import { prepareTarget } from "../../review/target/prepare.js";
import { runPreflight } from "../../steps/review-actions/preflight.js";
import { grantsOf } from "../../steps/reviewer/terms.js";
import type { RunOptions } from "../runs/options.js";
import { type Fold, foldReview, launchReview } from "./launch-review.js";
import type { ReviewHandle, ReviewRequest, Sequel } from "./request.js";

/** A command, a workflow or a pipeline. Every reference is resolved, and the target checked, before anything is spent. */
export async function startFlow(
  definition: ResolvedDefinition,
  request: ReviewRequest,
  resolve: Resolve,
  run: RunOptions,
  sequel?: Sequel,
): Promise<ReviewHandle<FlowResult>> {
  const whole = resolvePlace(run).env;
  const cwd = run.cwd ?? process.cwd();
  const place = { cwd, env: childEnvironment(whole, keysGivenIn(run)), signal: run.abortController?.signal };
  const { scope } = await prepareTarget(request, place);
  const { root, workflow, builder } = await translateFlow(definition, {
    ...{ resolve, wishes: request, folder: scope.folder },
    mayRunShell: grantsOf(run.reviewers ?? {}, whole).includes("bash"),
    operatorModel: typeof run.model === "string" ? run.model : whole.GATEWORK_MODEL?.trim() || undefined,
  });
  const checks = flowsIn(root).flatMap((node) => (node.type === "command" ? node.checks : []));
  const setVariables = checks.flatMap(({ check, name = "" }) =>
    check === "env_var" && Object.hasOwn(whole, name) && whole[name] ? name : [],
  );
  const flow: Flow = { root, target: request.target, scope, setVariables };

  const { failure, warnings = [] } = root.type === "command" ? await runPreflight(root, flow, place) : {};
  if (failure) throw new PreflightError(failure.message, failure.check);
  const { workflows, reviewers, given } = builder;
  const inputs = { given, flow: { ...flow, root: { ...root, warnings: [...root.warnings, ...warnings] } } };
  const handle = await launchReview(
    { workflow, inputs, bundle: { workflows, reviewers }, request, sequel },
    run,
    foldFlow,
  );
  const wait = async (): Promise<FlowResult> => {
    let result: FlowResult | undefined;
    try {
      result = await handle.wait();
      if (!result.passed) await foldReview(handle.id, run, requireVerdict);
    } catch (cause) {
      throw breakdownOf(root, handle.id, cause, result ?? (await handle.status().catch(() => undefined)));
    }
    return unlessAllCrashed(result);
  };
  return { ...handle, wait };
}

/** Whatever its reviewers and shell steps do, a run that is not cancelled reaches its verdict, unless the engine fails. */
const requireVerdict: Fold<void> = async (_, { finished }, read) => {
  if (finished?.status !== "cancelled" && !(await read(VERDICT))?.data) throw new Error(finished?.errors.join(" "));
};

function breakdownOf({ type, name }: FlowNode, runId: string, cause: unknown, soFar: FlowResult | undefined): Error {
  const message = `The ${type} ${name} could not be carried out (run ${runId}). ${messageOf(cause)}`;
  if (type === "command") return new ExecutionError(message);
  if (type === "workflow")
    return new WorkflowError(message, { partialResult: soFar?.type === type ? soFar : undefined });
  if (soFar?.type !== type) return new PipelineError(message);
  const at = soFar.stages.findLastIndex(({ status }) => status !== "skipped");
  return new PipelineError(message, {
    partialResult: soFar,
    ...(at >= 0 && { stageIndex: at, stageName: soFar.stages[at]?.name }),
  });
}

/** For a run that `startFlow` began, which is one with the input `flow`. */
export const foldFlow: Fold<FlowResult> = async (runId, { charter, finished }, read) => {
  const flow = charter.inputs.flow as Flow;
  const result = await foldRoot({
    runId,
    flow,
    read,
    isOver: finished !== undefined,
    isCancelled: finished?.status === "cancelled",
  });
  if (!finished) return result;
  // The run's own total has what cancelled reviewers spent, too.
  return { ...result, metrics: { ...result.metrics, ...spendMetrics(finished.total) } } as FlowResult;
};

function unlessAllCrashed(result: FlowResult): FlowResult {
  if (result.type !== "command" || result.agents.some(({ fault }) => !fault)) return result;
  const reasons = result.agents.map(({ name, fault }) => `${name}: ${fault?.message}`).join(" ");
  throw new ExecutionError(
    `No reviewer of ${result.name} gave a review (run ${result.runId}). ${reasons}`,
    result.agents[0],
  );
}
