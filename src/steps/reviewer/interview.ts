import { activitiesOf } from "../../agent/activity.js";
import { Conversation } from "../../agent/conversation.js";
import type { SDKResultMessage } from "../../agent/events.js";
import { resolveSetup, type SettledOptions } from "../../agent/setup.js";
import { hashOf } from "../../core/hash.js";
import { addSpend, NO_SPEND, type Spend } from "../../core/spend.js";
import { MIN_CONFIDENCE } from "../../review/constants.js";
import type { Rubric } from "../../review/definition.js";
import { extractOutput } from "../../review/extract.js";
import { saysNo } from "../../review/judge/decide.js";
import { executionMarker } from "../../review/markers.js";
import { spendMetrics } from "../../review/metrics.js";
import type { DegradationMarker, ExecutionMetrics, ReviewFault } from "../../review/result.js";
import type { RunLog } from "../../workflow/run-log.js";
import type { StepContext } from "../../workflow/step.js";
import { commandEnvOf } from "../assignment.js";

/** The tools that show what is in a file. The others give only names and sizes. */
const READING_TOOLS = ["Read", "Grep", "Symbols", "Bash"];
const READ_NOTHING = "It read no file, so its review rests on nothing. Check that the model can call tools.";
const LAST_CALL =
  "You are out of steps, and no further tool call will run. Give your review now, as JSON, from what you have seen.";
const SAY_AGAIN =
  "Your review could not be read. Give the same review again as one JSON object in the agreed shape, and nothing else.";

/** What one prompt came to. It is journalled, so that a crash in a later one does not buy it again. */
interface Reply extends Pick<SDKResultMessage, "subtype" | "error_kind"> {
  readonly text: string;
  readonly error: string;
  readonly spend: Spend;
  readonly durationMs: number;
  readonly toolCalls: number;
  readonly models: readonly string[];
  readonly wasCompacted: boolean;
  readonly hasRead: boolean;
}

export interface Interview {
  readonly text: string;
  readonly markers: readonly DegradationMarker[];
  readonly metrics: ExecutionMetrics;
  readonly fault?: ReviewFault;
}

interface Request {
  readonly options: SettledOptions;
  readonly prompt: string;
  readonly maxSteps: number;
  readonly rubric: Rubric;
  /** Whether a review counts for nothing unless the model has read a file. */
  readonly mustRead: boolean;
}

const degraded = (code: string, detail: string): DegradationMarker => executionMarker(code, "degraded", detail);
const confidenceIn = ({ text }: Reply): number => extractOutput(text).confidence;

/** Gets a review out of the model in at most `maxSteps` calls, and notes what stood in its way. Throws on abort. */
export async function interview(
  { options, prompt, maxSteps, rubric, mustRead }: Request,
  context: StepContext,
  log: RunLog,
): Promise<Interview> {
  const { runId, path, key, budget, signal } = context;
  // Each round and retry starts afresh, so that a review never leans on its own earlier words.
  const conversation = new Conversation(`${context.conversation}.${hashOf(key).slice(0, 8)}`);
  const replies: Reply[] = [];
  let steps = 0;
  const ask = async (text: string, maxTurns: number): Promise<Reply> => {
    const own = `${key}/${replies.length}`;
    const { turns, ...reply } = await log.remember(`review ${own}`, async () => {
      const spentMs = replies.reduce((sum, { durationMs }) => sum + durationMs, 0);
      const maxDurationMs = Math.max(1, (options.maxDurationMs ?? 0) - spentMs);
      const result = await conversation.ask({
        prompt: [{ type: "text", text }],
        setup: { ...resolveSetup({ ...options, maxTurns, maxDurationMs }), commandEnv: () => commandEnvOf(context) },
        key: own,
        step: { runId, path, budget },
        signal,
        emit: (event) =>
          activitiesOf(event)
            .filter(({ kind }) => kind !== "message")
            .forEach(context.report),
      });
      signal.throwIfAborted();
      return { ...replyOf(result), turns: result.num_turns };
    });
    steps += turns;
    replies.push(reply);
    return reply;
  };

  try {
    const markers: DegradationMarker[] = [];
    // The last step is kept back for the answer.
    const first = await ask(prompt, Math.max(1, maxSteps - 1));
    const isOutOfSteps = first.subtype === "error_max_turns";
    let best = first;
    if (steps < maxSteps && (isOutOfSteps || (first.subtype === "success" && confidenceIn(first) < MIN_CONFIDENCE))) {
      const second = await ask(isOutOfSteps ? LAST_CALL : SAY_AGAIN, 1);
      // It was asked for the same review, so one that takes back a refusal is not believed.
      const [before, after] = [first, second].map(({ text }) => saysNo(extractOutput(text).output, rubric));
      const isClearer = confidenceIn(second) > confidenceIn(first) && (after || !before);
      if (isClearer || (isOutOfSteps && second.subtype === "success")) best = second;
    }

    const hasReview = confidenceIn(best) > 0;
    const isWrappedUp = first.subtype.startsWith("error_max_budget") || first.subtype === "error_max_duration";
    if (isOutOfSteps && hasReview)
      markers.push(degraded("steps.near-exhaustion", `It was cut short at ${maxSteps} steps.`));
    if (isWrappedUp && hasReview) markers.push(degraded("budget.forced-wrap-up", first.error));
    if (replies.some(({ wasCompacted }) => wasCompacted))
      markers.push(degraded("context.evicted", "Its context filled up, and what it had read was summarised."));
    if (mustRead && hasReview && !first.hasRead) markers.push(degraded("evidence.missing", READ_NOTHING));
    const isSound = best.subtype === "success" || (hasReview && (isOutOfSteps || isWrappedUp));
    return {
      text: best.text,
      markers,
      metrics: metricsOf(replies),
      fault: isSound ? undefined : faultOf(first, maxSteps),
    };
  } finally {
    await conversation.close();
  }
}

function replyOf(result: SDKResultMessage): Reply {
  const { subtype, error_kind, result: text, errors = [], usage, total_cost_usd: costUsd, trace } = result;
  return {
    ...{
      subtype,
      error_kind,
      text,
      error: errors.join(" "),
      spend: { usage, costUsd },
      durationMs: result.duration_ms,
    },
    toolCalls: trace.tools.length,
    models: trace.turns.map(({ model }) => model),
    wasCompacted: trace.compaction_count > 0,
    hasRead: trace.tools.some(({ tool_name, is_error }) => !is_error && READING_TOOLS.includes(tool_name)),
  };
}

function faultOf({ subtype, error_kind, error: message }: Reply, maxSteps: number): ReviewFault {
  if (subtype === "error_max_turns")
    return {
      kind: "max_steps",
      message: `It was still calling tools after ${maxSteps} steps. Raise maxSteps, or narrow the target.`,
    };
  if (subtype === "error_max_duration") return { kind: "timeout", message };
  return { kind: subtype.startsWith("error_max_budget") ? "budget" : (error_kind ?? "error"), message };
}

function metricsOf(replies: readonly Reply[]): ExecutionMetrics {
  return {
    ...spendMetrics(replies.map(({ spend }) => spend).reduce(addSpend, NO_SPEND)),
    durationMs: replies.reduce((sum, { durationMs }) => sum + durationMs, 0),
    toolCalls: replies.reduce((sum, { toolCalls }) => sum + toolCalls, 0),
    model: [...new Set(replies.flatMap(({ models }) => models))].join(", "),
  };
}
