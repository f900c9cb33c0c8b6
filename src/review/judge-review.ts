import { clip } from "../core/text.js";
import { MIN_CONFIDENCE } from "./constants.js";
import type { Reviewer, Thresholds } from "./definition.js";
import { extractOutput } from "./extract.js";
import { addUp, MAX_SCORE } from "./judge/add-up.js";
import { analysisRecords, analysisSummary } from "./judge/analysis.js";
import { decide } from "./judge/decide.js";
import { categoryResults, checkFindings } from "./judge/findings.js";
import { deriveCompleteness, executionMarker, legacyDegradations } from "./markers.js";
import type { AgentResult, DegradationMarker, ExecutionMetrics, ReviewFault, ReviewScope } from "./result.js";

export interface ReviewToJudge {
  readonly reviewer: Reviewer;
  /** The reviewer's last reply. */
  readonly text: string;
  readonly scope: ReviewScope;
  readonly thresholds?: Partial<Thresholds>;
  /** What was seen while it ran. The reviewer's own markers and warnings are added here, once. */
  readonly markers: readonly DegradationMarker[];
  readonly metrics: ExecutionMetrics;
  readonly runId: string;
  readonly warnings: readonly string[];
  readonly fault?: ReviewFault;
}

const MAX_RAW_BYTES = 512 << 10;
const MAX_DETAIL_BYTES = 2000;

/** Turns a reply into a result. Whatever the reply is, this resolves. */
export async function judgeReview(review: ReviewToJudge): Promise<AgentResult> {
  const { reviewer, text, scope, metrics, fault } = review;
  const { rubric } = reviewer;
  const { output, method, confidence } = extractOutput(text);
  const { score, ...sum } = addUp(rubric.categories, output);
  const { recommendations, ...findings } = await checkFindings(reviewer, output, scope);
  const { markers, ...decision } = decide({
    rubric,
    output,
    score,
    thresholds: review.thresholds,
    hasCrashed: !!fault,
    hasCriticalFinding: recommendations.some(({ severity }) => severity === "critical"),
  });

  const degradationMarkers = distinct([
    ...reviewer.markers,
    ...review.markers,
    ...(fault ? [executionMarker("execution.crashed", "critical", clip(fault.message, MAX_DETAIL_BYTES))] : []),
    ...extractionMarkers(confidence),
    ...sum.markers,
    ...markers,
    ...findings.markers,
  ]);
  const completeness = deriveCompleteness(degradationMarkers);
  const judged = {
    ...decision,
    score,
    categories: categoryResults(sum.categories, output, recommendations),
    metrics,
    extractionMethod: method,
    extractionConfidence: confidence,
  };
  return {
    type: "agent",
    name: reviewer.name,
    version: reviewer.version,
    agentType: reviewer.agentType,
    definitionHash: reviewer.hash,
    promptHash: reviewer.promptHash,
    runId: review.runId,
    scope,
    passed: completeness === "complete" && ["positive", "conditional"].includes(decision.decisionCategory),
    ...judged,
    maxScore: score === null ? null : MAX_SCORE,
    claimed: { decision: output?.decision ?? null, score: output?.score ?? null },
    summary: output?.summary ?? null,
    recommendations,
    artifacts: output?.artifacts ?? [],
    completeness,
    degradationMarkers,
    degradations: legacyDegradations(degradationMarkers),
    warnings: [...new Set([...reviewer.warnings, ...review.warnings])],
    durationMs: metrics.durationMs,
    analysisSummary: analysisSummary(reviewer, output, judged),
    analysisRecords: analysisRecords(output, recommendations),
    rawOutput: clip(text, MAX_RAW_BYTES),
    ...(fault && { fault }),
  };
}

function extractionMarkers(confidence: number): DegradationMarker[] {
  if (confidence === 0) return [executionMarker("extraction.failed", "critical", "The reply holds no review.")];
  const detail = "The reply has no one whole review in JSON, so parts of it may be missing.";
  return confidence < MIN_CONFIDENCE ? [executionMarker("extraction.low-confidence", "degraded", detail)] : [];
}

function distinct(markers: readonly DegradationMarker[]): DegradationMarker[] {
  const keyed = markers.map((marker) => [[marker.code, marker.severity, marker.detail].join(), marker] as const);
  return [...new Map(keyed).values()];
}
