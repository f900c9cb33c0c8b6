import type { Limit, Shortfall } from "../core/budget.js";
import { userText } from "../core/messages.js";
import { count } from "../core/text.js";
import type { ModelError } from "../models/model.js";
import type { QueryContext } from "./context.js";
import type { ResultSubtype } from "./events.js";
import { isBlank } from "./history.js";
import type { Ending, Nudge } from "./session-events.js";
import type { QueryState } from "./session-state.js";
import { turnLimit } from "./session-tools/config/narrowing.js";
import { ROSTER } from "./subagents/roster.js";
import { setbackText, verifyWork } from "./verify-work.js";

export interface Outcome extends Ending {
  /** The structured output. It is not journalled, since it can be read from the reply again. */
  readonly value?: unknown;
  readonly cause?: ModelError;
}

type Next =
  | { readonly kind: "ask" }
  | { readonly kind: "nudge"; readonly nudge: Nudge }
  | { readonly kind: "end"; readonly outcome: Outcome };

/** How many blank or cut-off turns in a row a model may recover from. */
const MAX_SETBACKS = 3;
const MAX_OUTPUT_FAULTS = 2;

const BUDGET_SUBTYPES: Readonly<Record<Limit, ResultSubtype>> = {
  usd: "error_max_budget_usd",
  tokens: "error_max_budget_tokens",
  timeMs: "error_max_duration",
};

const WRAP_UP =
  "The budget for this task is nearly used up, so wrap up now. This is your last reply, and no tool call will run. " +
  "Say what is done, what is not, and what should happen next.";

const end = (subtype: ResultSubtype, error: string): Next => ({ kind: "end", outcome: { subtype, error } });
const nudge = (reason: Nudge["reason"], text: string, ending?: Ending): Next => ({
  kind: "nudge",
  nudge: { reason, message: userText(text), ending },
});
const endingOf = ({ limit, message }: Shortfall): Ending => ({ subtype: BUDGET_SUBTYPES[limit], error: message });

/** What to do now that every call is answered: what the last turn calls for, within the query's limits. */
export async function decideNext(context: QueryContext): Promise<Next> {
  const { session, budget, signal, inbox } = context;
  const { query } = session.state;
  const next = judgeTurn(query) ?? (await judgeAnswer(context));
  if (next.kind === "end") return next;

  signal.throwIfAborted();
  const shortfall = budget.shortfall();
  if (shortfall) return { kind: "end", outcome: endingOf(shortfall) };
  if (query.trace.turns.length >= turnLimit(context)) {
    return end(
      "error_max_turns",
      `The agent was not finished at its limit of ${count(turnLimit(context), "turn")}. Raise it with --max-turns, maxTurns or a step's max_turns.`,
    );
  }
  const nearly = query.wrapUp ? undefined : budget.nearShortfall();
  // With no turn taken there is nothing to wrap up, and what is left may yet be enough.
  if (!nearly || query.trace.turns.length === 0)
    return next.kind === "ask" && !inbox.isEmpty ? nudge("mail", inbox.take()) : next;
  return nudge(
    "wrap_up",
    WRAP_UP,
    endingOf({ ...nearly, message: `${nearly.message} The agent was told to wrap up.` }),
  );
}

/** `undefined` for an answer: a whole reply that has text and no calls. */
function judgeTurn({ lastTurn, setbacks, wrapUp, givenUp }: QueryState): Next | undefined {
  if (!lastTurn) return { kind: "ask" };
  if (givenUp !== undefined) return end("error_gave_up", `The agent declared the task impossible: ${givenUp}`);
  if (wrapUp) return { kind: "end", outcome: wrapUp };
  const { message, stopReason, stopDetail } = lastTurn;

  if (stopReason === "refusal") return end("error", `The model refused to go on (${stopDetail}).`);
  if (setbacks > MAX_SETBACKS) {
    const fault = isBlank(message) ? "gave an empty reply" : "ran into its output limit, or sent a broken call,";
    return end("error", `The model ${fault} ${setbacks} times in a row (stop reason: ${stopDetail}).`);
  }
  if (message.content.some((block) => block.type === "tool_use")) return { kind: "ask" };
  if (isBlank(message)) {
    const hint =
      stopReason === "end_turn"
        ? ""
        : ` It stopped with ${stopDetail}; if a call was cut off, send it in smaller pieces.`;
    return nudge(
      "setback",
      `Your reply had no text and no tool call.${hint} Go on with the task, or give your answer.`,
    );
  }
  if (stopReason === "max_tokens")
    return nudge("setback", "Your reply was cut off by the output limit. Continue exactly where it stopped.");
  return undefined;
}

/** An answer waits for the team, and does not stand while a message is unread, as long as another turn can be had. */
async function hasMoreToRead(context: QueryContext): Promise<boolean> {
  const { session, budget, inbox } = context;
  const team = ROSTER.read(context) && (await context.crew()).team;
  const canGoOn = (): boolean => session.state.query.trace.turns.length < turnLimit(context) && !budget.shortfall();
  // A turn for each message could use them all up before the last answer comes, so half are kept for when all are in.
  const hasTurnsToSpare = canGoOn() && session.state.query.trace.turns.length < turnLimit(context) / 2;
  await team?.idle(hasTurnsToSpare ? inbox.nextLetter() : undefined);
  context.signal.throwIfAborted();
  if (!inbox.hasLetter) return false;
  if (canGoOn()) return true;
  await team?.idle();
  await context.warn("The agent reached a limit before it could read its last messages.");
  return false;
}

async function judgeAnswer(context: QueryContext): Promise<Next> {
  const { session, output, fire } = context;
  const { text, outputFaults } = session.state.query;
  if (await hasMoreToRead(context)) return { kind: "ask" };
  const reading = await output?.read(text);
  if (reading && "problems" in reading) {
    if (outputFaults >= MAX_OUTPUT_FAULTS) {
      return end(
        "error_max_structured_output_retries",
        `The answer did not fit the schema in ${outputFaults + 1} tries: ${reading.problems.join(" ")}`,
      );
    }
    const list = reading.problems.map((problem) => `- ${problem}`).join("\n");
    return nudge(
      "output",
      `Your answer does not fit the schema:\n${list}\nReply with the corrected JSON and nothing else.`,
    );
  }
  const { blocked } = await fire({ event: "Stop", message: text });
  if (blocked !== undefined) return nudge("hook", `You may not stop yet: ${blocked}`);
  // Last, so that nothing can change the files after they are judged.
  const { failures, feedback } = await verifyWork(context);
  if (failures.length > 0) {
    return feedback ? nudge("gate", setbackText(feedback)) : end("error_quality_gate_failed", failures.join(" "));
  }
  return { kind: "end", outcome: { subtype: "success", value: reading?.value } };
}
