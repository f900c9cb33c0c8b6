import { DEFAULT_GATE_THRESHOLD } from "../constants.js";
import { type AgentResult, type CommandResult, scoreOutOf100, type WorkflowResult } from "../result.js";
import type { Aggregation, Gate } from "./flow.js";

export type Reviewed = AgentResult | CommandResult | WorkflowResult;

interface Scored {
  readonly name: string;
  readonly score: number | null;
}

/** Null scores are left out, and a weight defaults to 1. */
export function aggregate(parts: readonly Scored[], { method, weights }: Aggregation): number | null {
  const scored = parts.flatMap(({ name, score }) => {
    const weight = method === "weighted_average" && Object.hasOwn(weights, name) ? (weights[name] ?? 1) : 1;
    return score === null || weight === 0 ? [] : { score, weight };
  });
  if (scored.length === 0) return null;
  if (method === "min" || method === "max") return Math[method](...scored.map(({ score }) => score));
  const total = scored.reduce((sum, { score, weight }) => sum + score * weight, 0);
  return method === "sum" ? total : Math.round(total / scored.reduce((sum, { weight }) => sum + weight, 0));
}

export const AVERAGE: Aggregation = { method: "average", weights: {} };

export function scoreUnder(gate: Gate | undefined, results: readonly Reviewed[]): number | null {
  const { aggregate: written = "average", weights = {} } = gate ?? {};
  const method = written === "all" ? "min" : written === "any" ? "max" : written;
  const parts = results.map((result) => ({ name: result.name, score: scoreOutOf100(result) }));
  return aggregate(parts, { method, weights });
}

export interface Ruling {
  readonly decision: "passed" | "warned" | "blocked";
  readonly reason?: string;
}

export function whyIncomplete(results: readonly Reviewed[]): string | undefined {
  const result = results.find(({ completeness }) => completeness !== "complete");
  const markers = result?.degradationMarkers ?? [];
  const marker =
    markers.find(({ severity }) => severity === "critical") ?? markers.find(({ severity }) => severity === "degraded");
  return result && `The review by ${result.name} is not complete: ${marker?.detail ?? marker?.code}`;
}

/** What some reviews come to at a gate, or where there is none. Decisions count before scores do. */
export function ruleOn(results: readonly Reviewed[], gate: Gate | undefined): Ruling {
  const incomplete = whyIncomplete(results);
  if (incomplete) return { decision: "blocked", reason: incomplete };
  const decided = ({ name, decision }: Reviewed): string => `${name} decided ${decision}.`;
  const negative = results.find(({ passed }) => !passed);
  if (negative) {
    const others = results.filter(({ passed }) => passed);
    const isExcused = gate?.aggregate === "any" && others.length > 0 && ruleOn(others, gate).decision !== "blocked";
    return { decision: isExcused ? "warned" : "blocked", reason: decided(negative) };
  }
  const ruling: Ruling = gate ? ruleOnScore(scoreUnder(gate, results), gate) : { decision: "passed" };
  // A gate speaks only for the reviews that have a score.
  const held = results.find(
    ({ decisionCategory, score }) => decisionCategory === "conditional" && (!gate || score === null),
  );
  return held && ruling.decision === "passed" ? { decision: "warned", reason: decided(held) } : ruling;
}

function ruleOnScore(score: number | null, gate: Gate): Ruling {
  const { threshold = DEFAULT_GATE_THRESHOLD, warn_threshold: warnAt = threshold } = gate;
  if (score === null)
    return (gate.threshold ?? gate.warn_threshold) === undefined
      ? { decision: "passed" }
      : { decision: "blocked", reason: `It has no score, and its gate needs ${threshold}.` };
  // Authors put the warning band on either side of the threshold.
  const [low, high] = [Math.min(threshold, warnAt), Math.max(threshold, warnAt)];
  if (score >= high) return { decision: "passed" };
  const isBlocked = score < low || gate.on_warn === "stop";
  return { decision: isBlocked ? "blocked" : "warned", reason: `It scored ${score}, and its gate needs ${high}.` };
}
