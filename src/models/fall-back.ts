import { addSpend, NO_SPEND, type Spend, type Usage } from "../core/spend.js";
import { withinLimit } from "./call-limit.js";
import type { Candidate } from "./candidate.js";
import { estimateUsage } from "./estimate-usage.js";
import { type Model, ModelError, type ModelErrorKind, type ModelRequest, type Reply, type Retry } from "./model.js";
import { costUsd, ratesFor } from "./prices.js";
import { mayPass, withNote, withRetries } from "./retry.js";

/** What an attempt had used when it failed. */
interface Loss {
  readonly candidate: Candidate;
  readonly usage: Usage;
}

/** `Model.ask`: retries on the current candidate, and moves `position` on for good when that one cannot serve. */
export function askInTurn(
  candidates: readonly Candidate[],
  position: { current: Candidate },
  limit: number,
  maxRetries?: number,
): Model["ask"] {
  const answered = new Set<Candidate>();
  const abandoned = new Map<Candidate, ModelError>();

  async function askOne(candidate: Candidate, request: ModelRequest, losses: Loss[]): Promise<Reply> {
    const { signal, onRetry } = request;
    const attempt = await candidate.load();
    const onLoss = (usage: Usage): void => void losses.push({ candidate, usage });
    const { reply, origin } = await withRetries(
      () => withinLimit(candidate.account, limit, signal, () => attempt(request, onLoss)),
      { signal, onRetry, hostHasAnswered: answered.has(candidate), maxRetries },
    );
    answered.add(candidate);
    // Some servers fill the fields with zeros, and no request is that small.
    const isEstimated = !reply.usage || Object.values(reply.usage).every((count) => count === 0);
    const usage = reply.usage && !isEstimated ? reply.usage : estimateUsage(request, reply.content);
    const rates = await ratesFor(candidate.route);
    // Losses add to the cost alone, because the usage also tells how full the context is.
    const lostUsd = losses.length > 0 ? await costOf(losses) : 0;
    return {
      message: { role: "assistant", content: reply.content, origin },
      stopReason: reply.stopReason,
      stopDetail: reply.stopDetail,
      model: candidate.route.id,
      spend: { usage, costUsd: rates && lostUsd !== null ? costUsd(rates, usage) + lostUsd : null },
      ...(isEstimated && { isEstimated }),
    };
  }

  /** Returns what to tell listeners, or throws when there is nowhere to go. */
  function moveOn(from: Candidate, error: ModelError): ModelError {
    const at = candidates.indexOf(from);
    const next = candidates[at + 1];
    if (!next || !cannotServe(error.kind, at > 0)) {
      const earlier = [...abandoned].map(([{ route }, { message }]) => `Before that, ${route.id} failed: ${message}`);
      throw earlier.length > 0 ? withNote(error, earlier.join(" ")) : error;
    }
    abandoned.set(from, error);
    // A call that ran beside this one may have moved further already.
    if (position.current === from) position.current = next;
    return withNote(error, `Moving to ${position.current.route.id}.`);
  }

  async function askEach(request: ModelRequest, losses: Loss[]): Promise<Reply> {
    let attempt = 0;
    const onRetry = (retry: Omit<Retry, "attempt">): void => request.onRetry?.({ ...retry, attempt: ++attempt });
    for (;;) {
      const candidate = position.current;
      try {
        return await askOne(candidate, { ...request, onRetry }, losses);
      } catch (error) {
        if (!(error instanceof ModelError) || request.signal.aborted) throw error;
        onRetry({ waitMs: 0, error: moveOn(candidate, error) });
      }
    }
  }

  return async (request) => {
    const losses: Loss[] = [];
    try {
      return await askEach(request, losses);
    } catch (error) {
      for (const loss of losses) request.onLoss?.(loss.candidate.route.id, await spendOf(loss));
      throw error;
    }
  };
}

/** A wrong key or id for the first choice is a mistake to show. In a fallback it must not hide the ones behind it. */
function cannotServe(kind: ModelErrorKind, isFallback: boolean): boolean {
  return kind === "quota" || mayPass(kind) || (isFallback && (kind === "authentication" || kind === "not_found"));
}

async function spendOf({ candidate, usage }: Loss): Promise<Spend> {
  const rates = await ratesFor(candidate.route);
  return { usage, costUsd: rates ? costUsd(rates, usage) : null };
}

async function costOf(losses: readonly Loss[]): Promise<number | null> {
  return (await Promise.all(losses.map(spendOf))).reduce(addSpend, NO_SPEND).costUsd;
}
