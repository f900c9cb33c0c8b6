import * as z from "zod";
import { MAX_TIMER_MS } from "../../../core/duration.js";
import { AGENT_TYPES } from "../../../review/definition.js";
import { interfaceSchema, score, textSchema } from "../common.js";

// Only what the engine acts on has a shape here. The objects are loose, since every other field is prose for the prompt.

const prose = z.unknown().optional();
const word = textSchema.regex(/^.*$/, "must fit on one line");
const points = z.number().positive("must be more than 0");
const count = z.int().positive("must be more than 0");

const criterion = z.looseObject({ id: word, name: word, points });
const category = z.looseObject({ id: word, name: word, weight: points, criteria: z.array(criterion).default([]) });

const scoringSchema = z.looseObject({
  maxScore: z.literal(100, "must be 100").default(100),
  categories: z.array(category).min(1, "needs at least one category"),
});

const decisionsSchema = z.looseObject({
  vocabulary: z.strictObject({ positive: word, negative: word, conditional: word.nullish() }),
  preset: z.enum(["low_risk", "quality_gate", "high_stakes", "security", "critical"]).optional(),
  thresholds: z
    .array(z.looseObject({ decision: word, min_score: score.optional(), max_score: score.optional() }))
    .optional(),
});

const completion = z.looseObject({
  vocabulary: z.strictObject({ complete: word, partial: word.nullish(), failed: word }).optional(),
});

const condition = z.looseObject({
  id: word,
  name: word,
  detection: z.looseObject({ method: z.enum(["pattern", "semantic", "tool"]).optional() }).optional(),
});

const operation = z.looseObject({ id: word, depends_on: z.array(word).optional() });

export const defaultsSchema = z.looseObject({
  model: word.optional(),
  timeout: count.max(MAX_TIMER_MS, "is in milliseconds, and may be 24 days at most").optional(),
  max_tokens: count.optional(),
  temperature: z.number().min(0, "must be from 0 to 2").max(2, "must be from 0 to 2").optional(),
});

export const agentInterfaceSchema = interfaceSchema.extend({
  agentType: z.enum(AGENT_TYPES, { error: ({ input }) => (input === undefined ? "is missing" : undefined) }),
  tools: z.array(word).optional(),
});

export const agentSchema = z.object({
  interface: agentInterfaceSchema,
  defaults: defaultsSchema.default({}),
  mission: z.looseObject({ opener: textSchema.optional() }).optional(),
  knowledge_base: prose,
  scoring: scoringSchema.optional(),
  deductions: prose,
  tasks: z.looseObject({ operations: z.array(operation).optional() }).optional(),
  forecast: prose,
  process: prose,
  output: z.looseObject({}).optional(),
  decisions: decisionsSchema.optional(),
  completion: completion.optional(),
  auto_fail: z.looseObject({ enabled: z.boolean().default(true), conditions: z.array(condition) }).optional(),
  rollback: prose,
  edge_cases: prose,
  handoff: prose,
  tone: prose,
});

/** What is under `agent:` in an agent definition. */
export type ReviewerDefinition = z.output<typeof agentSchema>;
