import type { AgentType, Thresholds } from "./definition.js";

// What a review comes to. All of it is plain JSON.

export type DecisionCategory = "positive" | "conditional" | "negative" | "neutral";
export type Completeness = "complete" | "partial" | "failed";
export type DegradationPhase = "resolution" | "execution";
export type DegradationSeverity = "info" | "degraded" | "critical";

/** Something that the engine saw go wrong. `code` is stable, and `detail` is for people. */
export interface DegradationMarker {
  readonly code: string;
  readonly phase: DegradationPhase;
  readonly severity: DegradationSeverity;
  readonly detail?: string;
}

export const SEVERITIES = ["critical", "high", "medium", "low", "info"] as const;
export type Severity = (typeof SEVERITIES)[number];
export type Priority = "critical" | "suggested" | "backlog";

/** `none` is for a finding that names no file. The last three point nowhere. */
export type LocationStatus = "verified" | "none" | "missing_file" | "missing_line" | "outside_target";

export interface ReviewIssue {
  readonly title: string;
  readonly description: string | null;
  readonly priority: Priority;
  readonly severity: Severity;
  /** From the target's folder, with forward slashes. */
  readonly filePath: string | null;
  readonly lineNumber: number | null;
  readonly failureCode: string | null;
  readonly location: LocationStatus;
  /** The line that it points at, and its nearest lines that are not blank. Trimmed, and 200 characters each at most. */
  readonly anchor?: { readonly line: string; readonly before: string; readonly after: string };
}

/** A finding. */
export interface Recommendation extends ReviewIssue {
  readonly agent: string;
  readonly category: string | null;
  readonly criterion: string | null;
}

export interface CategoryResult {
  readonly name: string;
  readonly score: number | null;
  readonly maxScore: number | null;
  readonly findings: readonly {
    readonly criterion: string;
    readonly pointsEarned: number | null;
    readonly pointsPossible: number | null;
    readonly issues: readonly ReviewIssue[];
  }[];
}

export interface Artifact {
  readonly type: string;
  readonly path: string | null;
  readonly content: string | null;
}

export interface KeyValue {
  readonly key: string;
  readonly value: string | number | boolean | null;
}

export interface AnalysisRecord {
  readonly recordType: string;
  readonly recordId: string;
  readonly title: string;
  readonly classification: string | null;
  readonly severity: string | null;
  readonly data: readonly KeyValue[];
}

export interface EpistemicAssessment {
  readonly confidence: "high" | "medium" | "low" | null;
  readonly groundingRatio: number | null;
  readonly keyUncertainties: readonly string[];
  readonly methodology: string | null;
}

export interface ExplorationMap {
  readonly metadata: {
    readonly explorerName: string | null;
    readonly framework: string | null;
    readonly artifactPath: string | null;
  };
  readonly sections: readonly {
    readonly type: string;
    readonly label: string;
    readonly summary: string | null;
    readonly entries: readonly KeyValue[];
  }[];
}

export interface AnalysisSummary {
  readonly agentName: string;
  readonly decision: string;
  readonly score: number | null;
  readonly decisionVocabulary: string;
  readonly categoryScores: readonly { readonly name: string; readonly weight: number; readonly score: number | null }[];
  readonly systemMetrics: Readonly<Record<string, KeyValue["value"]>>;
  readonly epistemicAssessment: EpistemicAssessment | null;
  readonly auditImplications: readonly string[];
  readonly explorationMaps: readonly ExplorationMap[];
}

export interface ExecutionMetrics {
  /** Without those that were written to the cache or read from it. */
  readonly inputTokens: number;
  /** Thinking included. */
  readonly outputTokens: number;
  /** Thinking that `outputTokens` leaves out. It leaves out none, so this is never set. */
  readonly thinkingTokens?: number;
  readonly cacheCreationTokens: number;
  readonly cacheReadTokens: number;
  /** Input, cache writes and output. */
  readonly totalEffectiveTokens: number;
  /** `null` when a price is not known. */
  readonly costUsd: number | null;
  readonly durationMs: number;
  readonly toolCalls: number;
  /** Several are joined by commas. */
  readonly model: string;
}

export type ExtractionMethod =
  "structured_output" | "json_code_fence" | "whole_json" | "inline_json" | "regex" | "none";

/** What was looked at. Findings outside it cannot count as fixed. */
export interface ReviewScope {
  /** Absolute: the target, or the folder of a target that is a file. */
  readonly folder: string;
  /** From the repository's root to `folder`, with forward slashes. Empty at the root, and outside a repository. */
  readonly prefix: string;
  /** Set if only some files were reviewed: a change, or one file. From `folder`. */
  readonly files?: readonly string[];
  /** The commit that a change was compared with. */
  readonly base?: string;
  readonly commit?: string;
}

/** Why a reviewer gave no review. */
export interface ReviewFault {
  /** `max_steps`, `timeout`, `budget`, `aborted`, a `ModelErrorKind`, or `error`. */
  readonly kind: string;
  readonly message: string;
}

/** What one submission did to a project's findings. */
export interface Correlation {
  readonly newIssues: number;
  readonly recurringIssues: number;
  readonly regressions: number;
  readonly fixedIssues: number;
  /** Reported again, after a person dismissed them. */
  readonly dismissedIssues: number;
}

interface ResultBase {
  readonly name: string;
  readonly version: string;
  readonly definitionHash: string;
  /** The run in the journal. */
  readonly runId: string;
  readonly decision: string;
  readonly decisionCategory: DecisionCategory;
  /** Whether it may open a gate: its decision is not negative, and it is complete. */
  readonly passed: boolean;
  /** Worked out by the engine: from 0 to 100, or to the `maxScore` of a command that adds its reviewers' up. */
  readonly score: number | null;
  readonly recommendations: readonly Recommendation[];
  readonly completeness: Completeness;
  readonly degradationMarkers: readonly DegradationMarker[];
  readonly warnings: readonly string[];
  readonly durationMs: number;
  readonly metrics: ExecutionMetrics;
}

export interface AgentResult extends ResultBase {
  readonly type: "agent";
  readonly agentType: AgentType;
  readonly promptHash: string;
  readonly scope: ReviewScope;
  /** `null` exactly when `score` is. */
  readonly maxScore: number | null;
  readonly thresholds: Thresholds | null;
  /** What the model itself said, which decides nothing where the engine can work it out. */
  readonly claimed: { readonly decision: string | null; readonly score: number | null };
  readonly summary: string | null;
  readonly categories: readonly CategoryResult[];
  /** The ids of the conditions that failed it. */
  readonly autoFailTriggered: readonly string[];
  readonly artifacts: readonly Artifact[];
  readonly analysisSummary: AnalysisSummary;
  readonly analysisRecords: readonly AnalysisRecord[];
  readonly extractionMethod: ExtractionMethod;
  readonly extractionConfidence: number;
  readonly rawOutput: string;
  /** The resolution markers, in their older spelling. */
  readonly degradations: readonly string[];
  readonly fault?: ReviewFault;
}

export interface CommandResult extends ResultBase {
  readonly type: "command";
  readonly maxScore: number | null;
  readonly thresholds: Thresholds | null;
  readonly categories: readonly CategoryResult[];
  readonly artifacts: readonly Artifact[];
  readonly agents: readonly AgentResult[];
}

export interface PhaseResult {
  readonly id: string;
  readonly name: string;
  readonly decision: "passed" | "warned" | "blocked" | "skipped" | "aborted";
  readonly score: number | null;
  readonly gateThreshold: number | null;
  /** Why it did not simply pass. */
  readonly reason?: string;
  readonly commands: readonly (AgentResult | CommandResult)[];
  readonly durationMs: number;
}

export interface WorkflowResult extends ResultBase {
  readonly type: "workflow";
  readonly phases: readonly PhaseResult[];
  readonly metrics: ExecutionMetrics &
    Readonly<Record<`phases${"Executed" | "Passed" | "Warned" | "Blocked" | "Skipped" | "Aborted"}`, number>>;
}

export interface StageResult {
  readonly id: string;
  readonly name: string;
  readonly status: "running" | "completed" | "failed" | "skipped";
  readonly decision: string | null;
  readonly score: number | null;
  readonly reason?: string;
  readonly results: readonly (AgentResult | CommandResult | WorkflowResult)[];
  /** Of a shell stage. */
  readonly steps: readonly {
    readonly name: string;
    readonly passed: boolean;
    readonly exitCode: number | null;
    readonly output: string;
  }[];
  readonly durationMs: number;
}

export interface PipelineResult extends ResultBase {
  readonly type: "pipeline";
  readonly status: "pending" | "running" | "complete" | "failed" | "cancelled";
  /** While it runs, those that it has reached. */
  readonly stages: readonly StageResult[];
}

export type ReviewResult = AgentResult | CommandResult | WorkflowResult | PipelineResult;

/** A command's `sum` is out of more than 100, and would outweigh whatever it is set beside. */
export function scoreOutOf100({ score, maxScore }: { score: number | null; maxScore?: number | null }): number | null {
  return score !== null && maxScore && maxScore > 100 ? Math.round((score * 100) / maxScore) : score;
}

/** Every reviewer's own result in a result of any kind. */
export function agentResultsOf(result: ReviewResult): AgentResult[] {
  switch (result.type) {
    case "agent":
      return [result];
    case "command":
      return [...result.agents];
    case "workflow":
      return result.phases.flatMap(({ commands }) => commands.flatMap(agentResultsOf));
    case "pipeline":
      return result.stages.flatMap(({ results }) => results.flatMap(agentResultsOf));
  }
}
