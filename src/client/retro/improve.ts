import { basename } from "node:path";
import type { AgentRunResult } from "../../agent/events.js";
import { ifOn, type SelfImprovementConfig, type SelfImprovementResult } from "../../agent/improvement/options.js";
import { remember } from "../../agent/memory/operations.js";
import type { AgentOptions } from "../../agent/options.js";
import { resolvePlace } from "../../agent/setup.js";
import { Budget } from "../../core/budget.js";
import { Deadline } from "../../core/deadline.js";
import { messageOf } from "../../core/errors.js";
import { NO_SPEND, type Spend } from "../../core/spend.js";
import type { MemoryEntry } from "../../store/memory/entry.js";
import { sharedStore } from "../../store/shared-store.js";
import { controllerFor } from "./controller-for.js";
import { type FinishedRun, lessonsFrom } from "./lessons.js";
import { placeIn, type RetroAttempt } from "./options.js";

type Limits = Pick<AgentOptions, "maxBudgetUsd" | "maxBudgetTokens" | "maxDurationMs">;
type Totals = Pick<AgentRunResult, "usage" | "total_cost_usd" | "num_turns" | "duration_ms">;
type Retried = Totals & Pick<AgentRunResult, "text" | "subtype" | "errors">;

/** Gives an agent one more prompt, from which nothing is captured. */
export type Retry = (prompt: string, limits: Limits, signal: AbortSignal) => Promise<Retried>;

interface Means {
  /** The run's, with an absolute `cwd`. */
  readonly options: AgentOptions & { readonly cwd: string };
  readonly secrets: readonly string[];
  readonly signal: AbortSignal | undefined;
  readonly retry: Retry;
}

const RETRY_PROMPT = "Put right the weightiest problem in this report, and then stop.";
/** After these, the gates can still judge what the retry did. After any other, trying again would only fail again. */
const JUDGEABLE = [
  "success",
  "error_max_turns",
  "error_quality_gate_failed",
  "error_max_budget_usd",
  "error_max_budget_tokens",
];

const spendOf = ({ usage, total_cost_usd }: Totals): Spend => ({ usage, costUsd: total_cost_usd });

/** Never throws: a fault is one of the result's `errors`. */
export async function improve(
  run: FinishedRun & Totals,
  config: SelfImprovementConfig,
  means: Means,
): Promise<SelfImprovementResult> {
  const savedMemories: MemoryEntry[] = [];
  const errors: string[] = [];
  const noting = (what: string) => (error: unknown) => void errors.push(`${what}: ${messageOf(error)}`);
  // Whoever stopped the run wants nothing more done, and what was cut short teaches nothing.
  if (run.subtype === "error_aborted") return { savedMemories };

  await saveLessons(run, config, means, savedMemories).catch(noting("The lessons could not be saved"));
  const retries = new Retries(run, means, config.retro?.loop?.retryPrompt ?? RETRY_PROMPT);
  const retro = await runRetro(config, means, retries).catch(noting("The retro did not finish"));
  return { savedMemories, ...retro, ...retries.totals(), ...(errors.length > 0 && { errors }) };
}

async function saveLessons(
  run: FinishedRun,
  config: SelfImprovementConfig,
  { options, secrets }: Means,
  saved: MemoryEntry[],
): Promise<void> {
  const place = resolvePlace(options);
  for (const lesson of lessonsFrom(run, config, options, secrets)) {
    // A known lesson is left as it is, since someone may have corrected or validated it.
    const known = await (await sharedStore(place)).getMemory(place.namespace, lesson.id);
    if (!known) saved.push(await remember(lesson, place, secrets));
  }
}

async function runRetro(
  config: SelfImprovementConfig,
  { options, secrets, signal }: Means,
  retries: Retries,
): Promise<Pick<SelfImprovementResult, "retroCycle" | "retroLoop">> {
  const retro = ifOn(config.retro);
  if (!retro) return {};
  const { enabled: _, targetName = basename(options.cwd), loop, ...rest } = retro;
  const timeMs = retries.budget.remaining("timeMs");
  if (timeMs === 0) throw new Error("The run's time is used up.");
  const deadline = new Deadline(signal, timeMs);
  const abortController = controllerFor(deadline.signal);
  const target = { name: targetName, cwd: options.cwd };
  // The gates run code that the agent wrote, so they are confined as it was.
  const input = { ...rest, ...placeIn(options), target, abortController, sandbox: options.sandbox };
  try {
    if (!ifOn(loop)) return { retroCycle: await (await import("./cycle.js")).runCycle(input, { secrets }) };
    const { runLoop } = await import("./loop.js");
    const retroLoop = await runLoop({ ...input, maxAttempts: loop?.maxAttempts, runAttempt: retries.attempt }, secrets);
    return { retroLoop, retroCycle: retroLoop.finalCycle };
  } finally {
    deadline.dispose();
  }
}

/** The retries of one run. They have what the run left of its budget. */
class Retries {
  readonly budget: Budget;
  private readonly own: Budget;
  private readonly retry: Retry;
  private readonly prompt: string;
  private turns = 0;

  constructor(run: Totals, { options, retry }: Means, prompt: string) {
    const { maxBudgetUsd: usd, maxBudgetTokens: tokens, maxDurationMs } = options;
    const timeMs = maxDurationMs && Math.max(0, maxDurationMs - run.duration_ms);
    this.budget = new Budget({ usd, tokens, timeMs });
    this.budget.carryOver(spendOf(run));
    this.own = new Budget({}, this.budget);
    this.retry = retry;
    this.prompt = prompt;
  }

  readonly attempt = async ({ feedback, signal }: RetroAttempt): Promise<string> => {
    const shortfall = this.budget.shortfall();
    if (shortfall) throw new Error(shortfall.message);
    // The time limit arrives through the signal.
    const limits = {
      maxBudgetUsd: this.budget.remaining("usd"),
      maxBudgetTokens: this.budget.remaining("tokens"),
      maxDurationMs: undefined,
    };
    const result = await this.retry(`${this.prompt}\n\n${feedback}`, limits, signal);
    this.own.charge({ model: "", spend: spendOf(result), durationMs: result.duration_ms });
    this.turns += result.num_turns;
    if (!JUDGEABLE.includes(result.subtype)) throw new Error(result.errors?.join(" ") ?? result.subtype);
    return result.text;
  };

  totals(): Pick<SelfImprovementResult, "retries"> {
    const { spent } = this.own;
    if (spent === NO_SPEND) return {};
    return { retries: { num_turns: this.turns, usage: spent.usage, total_cost_usd: spent.costUsd } };
  }
}
