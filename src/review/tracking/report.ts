import { posix } from "node:path";
import { MIN_CONFIDENCE } from "../constants.js";
import { type AgentResult, type Recommendation, type ReviewScope, SEVERITIES } from "../result.js";

/** Where a reviewer looked, and how well. One that a server is told of has no folder. */
export type Look = Pick<AgentResult, "name" | "completeness" | "extractionConfidence"> & {
  readonly scope: Omit<ReviewScope, "folder"> & { readonly folder?: string };
  readonly fault?: unknown;
};

/** What tracking needs of one reviewer's result. */
export type ReviewerReport = Look & { readonly recommendations: readonly Recommendation[] };

/** A recommendation, placed in its repository. */
export interface Sighting extends Recommendation {
  readonly path: string | null;
  readonly prefix: string;
}

export function isComplete({ completeness, extractionConfidence, fault }: Look): boolean {
  return completeness === "complete" && extractionConfidence >= MIN_CONFIDENCE && !fault;
}

/** Equal for findings that are exact repeats, as when one reviewer runs in two phases. */
export function repeatKey({ agent, path, lineNumber, failureCode, title }: Sighting): string {
  return [agent, path, lineNumber, failureCode, title].join("\0");
}

function placed(finding: Recommendation, { prefix }: Pick<ReviewScope, "prefix">): Sighting {
  const { filePath } = finding;
  const path = filePath && !posix.isAbsolute(filePath) ? posix.join(prefix, filePath) : filePath || null;
  return { ...finding, path, prefix };
}

/** A result's findings, and then any that only its reviewers list, which would otherwise pass for fixed. */
export function sightingsOf(
  recommendations: readonly Recommendation[],
  reviewers: readonly ReviewerReport[],
): Sighting[] {
  const scopes = new Map(reviewers.map(({ name, scope }) => [name, scope]));
  const usual = reviewers[0]?.scope ?? { prefix: "" };
  const listed = recommendations.map((finding) => placed(finding, scopes.get(finding.agent) ?? usual));
  const others = reviewers.filter((reviewer) => reviewer.recommendations !== recommendations);
  if (others.length === 0) return listed;
  const keys = new Set(listed.map(repeatKey));
  const own = others.flatMap((reviewer) => reviewer.recommendations.map((finding) => placed(finding, reviewer.scope)));
  return [...listed, ...own.filter((finding) => !keys.has(repeatKey(finding)))];
}

/** A failure code without the severity that ends it: `SEM-COM` for `SEM-COM/H`. */
export function kindOf({ failureCode }: Pick<Recommendation, "failureCode">): string | null {
  return failureCode?.toUpperCase().replace(/\/[A-Z]$/, "") || null;
}

/** By code unit, so that no order depends on the locale. */
export function compareText(a: string | null, b: string | null): number {
  return a === b ? 0 : (a ?? "") < (b ?? "") ? -1 : 1;
}

export function worstFirst(a: Sighting, b: Sighting): number {
  return (
    SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
    Number(a.path === null) - Number(b.path === null) ||
    compareText(a.path, b.path) ||
    (a.lineNumber ?? 0) - (b.lineNumber ?? 0)
  );
}
