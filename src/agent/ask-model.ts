import type { Charge } from "../core/budget.js";
import { inputTokens } from "../core/spend.js";
import type { ModelRequest, Reply } from "../models/model.js";
import type { QueryContext } from "./context.js";
import type { Turn } from "./session-events.js";

/** A count this far under our estimate is no difference between tokenisers. */
const SUSPECT_SHARE = 1 / 3;
const MIN_TOKENS_TO_JUDGE = 4000;

/** One model call, charged to the budget. */
export async function callModel(
  context: QueryContext,
  request: Pick<ModelRequest, "prefix" | "messages" | "onDelta">,
): Promise<Turn> {
  const { setup, signal, budget, emit } = context;
  signal.throwIfAborted();
  const startedAt = performance.now();
  const losses: Charge[] = [];
  let reply: Reply;
  try {
    reply = await setup.model.ask({
      ...request,
      signal,
      onRetry: ({ attempt, waitMs, error }) =>
        void emit({ type: "system", subtype: "retry", attempt, wait_ms: waitMs, message: error.message }),
      onLoss: (model, spend) => void losses.push({ model, spend, durationMs: 0 }),
    });
  } catch (error) {
    for (const loss of losses) {
      budget.charge(loss);
      await setup.options.parent?.charge(loss);
      await context.session.record({ type: "attempt.failed", ...loss });
    }
    throw error;
  }
  const turn = { ...reply, durationMs: Math.round(performance.now() - startedAt) };
  budget.charge(turn);
  // Before the turn is journalled: if a crash comes between, it is bought again, and both are counted.
  if (setup.options.parent) await setup.options.parent.charge(turn);
  return turn;
}

/** The conversation's next turn. */
export async function askModel(context: QueryContext): Promise<Turn> {
  const { session, setup, emit } = context;
  const { frozen, messages, estimatedTokens } = session.state;
  if (!frozen) throw new Error("The session has no prefix.");
  const turn = await callModel(context, {
    prefix: frozen.prefix,
    messages,
    onDelta: setup.options.includePartialMessages
      ? (partial) => void emit({ type: "partial_message", partial })
      : undefined,
  });
  // Not awaited: a turn that is paid for goes to the journal before anything waits on a reader or a hook.
  const doubt = doubtAbout(turn, estimatedTokens);
  if (doubt) void context.warn(doubt);
  return turn;
}

function doubtAbout({ model, spend, isEstimated }: Turn, estimatedTokens: number): string | undefined {
  if (isEstimated) return `The server reports no usage for ${model}, so its token counts and cost are estimates.`;
  const reported = inputTokens(spend.usage);
  if (estimatedTokens < MIN_TOKENS_TO_JUDGE || reported > estimatedTokens * SUSPECT_SHARE) return undefined;
  return (
    `The server counted far fewer tokens than were sent to ${model}, so it has probably truncated the start of the prompt. ` +
    "Raise its context size (num_ctx in Ollama), and set contextWindow to match."
  );
}
