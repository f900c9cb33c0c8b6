import { z } from "zod";
import { isRecord } from "../../core/values.js";
import { type Completeness, SEVERITIES, scoreOutOf100 } from "../result.js";
import { isComplete, type Look, type ReviewerReport, type Sighting, sightingsOf } from "./report.js";

const MAX_PROBLEMS = 20;

/** What tracking reads of a result. */
export interface Report {
  readonly name: string;
  readonly runId: string | null;
  readonly decision: string;
  readonly score: number | null;
  readonly completeness: Completeness;
  readonly allGatesPassed: boolean;
  readonly reviewers: readonly Look[];
  readonly sightings: readonly Sighting[];
  /** The files of known findings that the submitter's checkout lacks, for a keeper that cannot look. */
  readonly gone?: readonly string[];
}

const text = z.string().regex(/\S/, "must not be blank");
const optionalText = z.string().nullable().default(null);

export const finding = z.object({
  agent: text,
  title: text,
  description: optionalText,
  priority: z.enum(["critical", "suggested", "backlog"]),
  severity: z.enum(SEVERITIES).default("medium"),
  filePath: optionalText,
  lineNumber: z.int().nullable().default(null),
  failureCode: optionalText,
  category: optionalText,
  criterion: optionalText,
  location: z.enum(["verified", "none", "missing_file", "missing_line", "outside_target"]).default("none"),
  anchor: z.object({ line: z.string(), before: z.string(), after: z.string() }).optional(),
});

export const scope = z.object({
  folder: z.string(),
  prefix: z.string(),
  files: z.array(z.string()).optional(),
  base: z.string().optional(),
  commit: z.string().optional(),
});

export const base = z.object({
  name: text,
  runId: optionalText,
  decision: text,
  decisionCategory: z.string().optional(),
  passed: z.boolean().optional(),
  score: z.number().min(0).max(100).nullable().default(null),
  completeness: z.enum(["complete", "partial", "failed"]).default("complete"),
  recommendations: z.array(finding),
});

const agent = base.extend({
  type: z.literal("agent"),
  scope: scope.default({ folder: "", prefix: "" }),
  extractionConfidence: z.number().min(0).max(1).default(1),
  fault: z.unknown().optional(),
});
const command = base
  .extend({
    type: z.literal("command"),
    agents: z.array(agent).default([]),
    score: z.number().min(0).nullable().default(null),
    maxScore: z.number().nullish(),
  })
  .refine((it) => (scoreOutOf100(it) ?? 0) <= 100, { path: ["score"], message: "must not be above maxScore, or 100" });
const phase = z.object({ decision: z.string(), commands: z.array(z.discriminatedUnion("type", [agent, command])) });
const workflow = base.extend({ type: z.literal("workflow"), phases: z.array(phase) });
const stage = z.object({
  status: z.string(),
  results: z.array(z.discriminatedUnion("type", [agent, command, workflow])),
});
const pipeline = base.extend({ type: z.literal("pipeline"), stages: z.array(stage) });
const anyResult = z.discriminatedUnion("type", [agent, command, workflow, pipeline]);

function reviewersOf(result: z.infer<typeof anyResult>): ReviewerReport[] {
  switch (result.type) {
    case "agent":
      return [result];
    case "command":
      return result.agents;
    case "workflow":
      return result.phases.flatMap((it) => (it.decision === "skipped" ? [] : it.commands.flatMap(reviewersOf)));
    case "pipeline":
      return result.stages.flatMap((it) => (it.status === "skipped" ? [] : it.results.flatMap(reviewersOf)));
  }
}

/** A result may come from the caller's own code, so it is checked, and only the fields that we know are kept. */
export function readResult(value: unknown): Report | { readonly problems: string[] } {
  if (!isRecord(value)) return { problems: ["result: must be the object that a review resolved with"] };
  const { data, error } = anyResult.safeParse(value);
  if (error) {
    const problems = error.issues
      .slice(0, MAX_PROBLEMS)
      .map(({ path, message }) => `${z.core.toDotPath(["result", ...path])}: ${message}`);
    const more = error.issues.length - problems.length;
    return { problems: more > 0 ? [...problems, `and ${more} more`] : problems };
  }
  const { name, runId, decision, decisionCategory, completeness, recommendations } = data;
  const reviewers = reviewersOf(data);
  const hasPassed = (data.passed ?? decisionCategory === "positive") && decisionCategory !== "negative";
  const allGatesPassed = hasPassed && completeness === "complete" && reviewers.every(isComplete);
  const sightings = sightingsOf(recommendations, reviewers);
  return { name, runId, decision, score: scoreOutOf100(data), completeness, allGatesPassed, reviewers, sightings };
}
