import * as z from "zod";
import type { RunReport, RunSummary } from "../../client/runs/report.js";
import type { Usage } from "../../core/spend.js";

/** Refuses to compile unless the schema has every field of `T` and no other. `id` is its name in the OpenAPI document. */
const schemaOf =
  <T>(id: string) =>
  <Shape extends { [Key in keyof T]-?: z.ZodType<T[Key]> }>(
    shape: Shape & Record<Exclude<keyof Shape, keyof T>, never>,
  ): z.ZodObject<Shape> =>
    z.object<Shape>(shape).meta({ id });

export const text = z.string().regex(/\S/, "must not be blank");
const maybeText = z.string().nullable();
const time = z.string().meta({ format: "date-time" });

export const runStatusSchema = z.enum(["running", "waiting", "passed", "failed", "cancelled"]);

export const usageSchema = schemaOf<Usage>("Usage")({
  input_tokens: z.number(),
  output_tokens: z.number(),
  cache_read_input_tokens: z.number(),
  cache_creation_input_tokens: z.number(),
});

export const runSummarySchema = schemaOf<RunSummary>("RunSummary")({
  id: z.string(),
  status: runStatusSchema,
  died: z.boolean().describe("Its process ended before it did. It shows as failed, and can be resumed."),
  queued: z.boolean().describe("It shows as running, and waits for a server to have room for it."),
  trigger: z
    .object({
      kind: z.enum(["api", "schedule", "webhook", "mcp", "dispatch"]),
      name: z.string().optional(),
      depth: z.number().optional(),
    })
    .nullable(),
  workflow: z.string(),
  title: z.string(),
  cwd: z.string(),
  branch: maybeText,
  started_at: time,
  total_cost_usd: z.number().nullable().describe("Null when it is not known."),
});

export const runSchema = schemaOf<RunReport>("Run")({
  ...runSummarySchema.shape,
  steps: z
    .array(
      z.object({
        id: z.string(),
        status: z.enum(["passed", "warned", "failed", "inconclusive", "skipped", "waiting", "cancelled"]),
        text: z.string(),
        data: z.unknown(),
        error: z.string().optional(),
        rounds: z.number(),
      }),
    )
    .describe("Until the run is over, only those that have finished."),
  outputs: z.record(z.string(), z.unknown()),
  waiting: z.array(
    z.object({
      step: z.string(),
      reason: z.enum(["approval", "quota"]),
      message: z.string(),
      expires_at: time.optional(),
    }),
  ),
  base_commit: maybeText,
  base_tree: maybeText,
  commit: maybeText,
  tree: maybeText,
  changes: z.array(
    z.object({
      path: z.string(),
      status: z.enum(["added", "modified", "deleted", "renamed"]),
      from: z.string().optional(),
      insertions: z.number(),
      deletions: z.number(),
    }),
  ),
  worktree: maybeText,
  handoffs: z.string(),
  proof: maybeText.describe("The proof's path on the server."),
  report: maybeText,
  proof_status: z.enum(["passed", "needs_review", "failed", "blocked"]).nullable(),
  usage: usageSchema,
  duration_ms: z.number(),
  warnings: z.array(z.string()),
  errors: z.array(z.string()),
});

export const errorSchema = z
  .object({
    error: z.object({
      code: z.string(),
      message: z.string(),
      field: z.string().optional().describe("The part of the request that is wrong, such as inputs.ticket."),
    }),
  })
  .meta({ id: "Error" });
