import { formatDuration } from "../../core/duration.js";
import { count } from "../../core/text.js";
import { agentResultsOf, type LocationStatus, type ReviewResult } from "../result.js";
import { fingerprinter } from "../tracking/fingerprint.js";
import { byPlace } from "../tracking/match.js";
import { isComplete, repeatKey, type Sighting, sightingsOf, worstFirst } from "../tracking/report.js";
import type { Comparison, SubmittedFinding } from "../tracking/types.js";

// What every format says of a review. Its text is still the model's own: each format escapes it.

export const SHORT_ID_LENGTH = 8;

export type Shown = Sighting & Pick<SubmittedFinding, "fingerprint"> & Partial<SubmittedFinding>;

const NOWHERE: Partial<Record<LocationStatus, string>> = {
  missing_file: "no such file",
  missing_line: "no such line",
  outside_target: "outside the target",
};

/** Worst first, and each once. */
export function findingsOf(result: ReviewResult, tracking: Comparison | undefined): Shown[] {
  const tracked = new Map(tracking?.findings.map((finding) => [repeatKey(finding), finding]));
  const seen = new Map(sightingsOf(result.recommendations, agentResultsOf(result)).map((it) => [repeatKey(it), it]));
  const fingerprintOf = fingerprinter(tracking?.findings.map(({ id }) => id) ?? []);
  return [...seen.values()]
    .sort(byPlace)
    .map((finding) => tracked.get(repeatKey(finding)) ?? { ...finding, fingerprint: fingerprintOf(finding) })
    .sort(worstFirst);
}

export function isWhole(result: ReviewResult): boolean {
  return result.completeness === "complete" && agentResultsOf(result).every(isComplete);
}

export function placeOf({ path, lineNumber }: Sighting): string {
  return path === null ? "" : `${path}${lineNumber === null ? "" : `:${lineNumber}`}`;
}

/** Why it points nowhere, if it does. */
export function doubtOf({ location }: Sighting): string | undefined {
  return NOWHERE[location];
}

/** As much of its place as exists. */
export function realPlaceOf({ path, lineNumber, location }: Sighting): { path: string; line?: number } | undefined {
  if (path === null || /^(\/|\.\.(\/|$))/.test(path)) return undefined;
  if (location === "missing_line") return { path };
  if (location !== "verified") return undefined;
  return lineNumber !== null && lineNumber >= 1 ? { path, line: lineNumber } : { path };
}

/** Its title and description, and where it claims to be if that is nowhere. */
export function messageOf(finding: Sighting): string {
  const doubt = doubtOf(finding);
  const parts = [finding.title, finding.description, doubt && `Reported at ${placeOf(finding)}: ${doubt}.`];
  return parts.filter(Boolean).join("\n\n");
}

export function stateOf({ state, introduced }: Partial<SubmittedFinding>): string {
  return state === "recurring" && introduced ? "still new" : (state ?? "");
}

export function levelOf({ severity }: Sighting): "error" | "warning" | "note" {
  return severity === "critical" || severity === "high" ? "error" : severity === "medium" ? "warning" : "note";
}

export const scoreText = (score: number | null): string => (score === null ? "-" : `${Math.round(score * 10) / 10}`);

export function verdictOf(result: ReviewResult): string {
  const most = (result.type === "command" && result.maxScore) || 100;
  const score = result.score === null ? "" : `, score ${scoreText(result.score)}/${most}`;
  return `${result.decision}${score}${isWhole(result) ? "" : ", incomplete"}`;
}

/** What the engine saw go wrong, or was warned of. */
export function noticesOf(result: ReviewResult): string[] {
  const agents = agentResultsOf(result);
  const markers = result.degradationMarkers.map(({ code, detail }) => (detail ? `${code}: ${detail}` : code));
  return [
    ...new Set([
      ...(isWhole(result) ? [] : ["This review is incomplete, so it passes no gate and may have missed findings."]),
      ...agents.flatMap(({ name, fault }) => (fault ? [`${name} gave no review: ${fault.message}`] : [])),
      ...agents.flatMap(({ name, autoFailTriggered: ids }) =>
        ids.length ? [`${name} failed on ${ids.join(", ")}`] : [],
      ),
      ...markers,
      ...result.warnings,
    ]),
  ];
}

/** Its categories, reviewers, phases or stages, under a row of headings. Empty if it has none. */
export function partsOf(result: ReviewResult): string[][] {
  const titled = (headings: string[], rows: string[][]): string[][] => (rows.length > 0 ? [headings, ...rows] : []);
  const outcome = (word: string, reason?: string): string => (reason ? `${word}: ${reason}` : word);
  if (result.type === "workflow") {
    const rows = result.phases.map((it) => [it.name, scoreText(it.score), outcome(it.decision, it.reason)]);
    return titled(["Phase", "Score", "Outcome"], rows);
  }
  if (result.type === "pipeline") {
    const rows = result.stages.map(({ name, score, status, decision, reason }) => [
      name,
      scoreText(score),
      outcome(decision ? `${status}, ${decision}` : status, reason),
    ]);
    return titled(["Stage", "Score", "Outcome"], rows);
  }
  if (result.type === "command" && result.agents.length > 1) {
    const rows = result.agents.map((it) => [it.name, scoreText(it.score), it.decision]);
    return titled(["Reviewer", "Score", "Outcome"], rows);
  }
  const rows = result.categories.map(({ name, score, maxScore }) => [
    name,
    score === null || maxScore === null ? scoreText(score) : `${scoreText(score)}/${scoreText(maxScore)}`,
  ]);
  return result.categories.some(({ score }) => score !== null) ? titled(["Category", "Score"], rows) : [];
}

export function summaryOf(result: ReviewResult): string | null {
  const [only, another] = agentResultsOf(result);
  return only && !another ? only.summary : null;
}

export function tallyOf(findings: readonly Shown[], tracking: Comparison | undefined): string {
  const states = new Map<string, number>();
  for (const state of findings.map(stateOf)) if (state) states.set(state, (states.get(state) ?? 0) + 1);
  const parts = [...states].map(([state, amount]) => `${amount} ${state}`);
  const total = findings.length === 0 ? "No findings" : count(findings.length, "finding");
  const fixed = tracking?.fixed.length ? `; ${tracking.fixed.length} fixed` : "";
  return `${total}${parts.length > 0 ? ` (${parts.join(", ")})` : ""}${fixed}`;
}

export function costOf({ metrics: { costUsd, totalEffectiveTokens, model }, durationMs }: ReviewResult): string {
  const cost = costUsd === null ? "cost unknown" : `$${costUsd.toFixed(costUsd > 0 && costUsd < 0.01 ? 4 : 2)}`;
  return [cost, count(totalEffectiveTokens, "token"), formatDuration(durationMs), model].filter(Boolean).join(", ");
}
