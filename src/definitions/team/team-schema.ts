import * as z from "zod";
import { runNotify, stepNotify } from "../../workflow/notify-schema.js";
import { count, duration, listOf, mapping, name, text } from "../../workflow/schema-parts.js";

const description = z
  .string()
  .nullish()
  .transform((written) => written ?? undefined);

const command = z.strictObject({ name: text, run: text, escalate_on_fail: z.boolean().optional() });

/** Which of these a phase may have depends on its type and agent. */
export const phaseSchema = z.strictObject({
  name: text,
  description,
  type: z.enum(["standard", "gate", "team"]).default("standard"),
  agent: text.optional(),
  model: text.optional(),
  role: text.optional(),
  depends_on: listOf(text).default([]),
  commands: z.array(command).optional(),
  max_iterations: count.max(5, "must be 5 at most").optional(),
  timeout: duration.optional(),
  review: z
    .strictObject({
      reviewer: listOf(text).optional(),
      artifacts: listOf(text).default([]),
      timeout: duration.optional(),
      remind_every: z.unknown().optional(),
    })
    .optional(),
  team: text.optional(),
  inputs: mapping.optional(),
  notify: stepNotify.optional(),
  action: text.optional(),
  sources: z.array(mapping).optional(),
  target_entries: z.array(mapping).optional(),
});

const MAX_PHASES = 500;
const phases = z.array(mapping).max(MAX_PHASES, `may be ${MAX_PHASES} at most. Move some to a sub-team`);

/** Phases are parsed one by one, since a custom agent's phase may have fields of its own. */
export const teamSchema = z.strictObject({
  name: text,
  description,
  inputs: z.array(z.strictObject({ name, description })).default([]),
  tools: listOf(text).default([]),
  agents: z.record(name, z.strictObject({ entry: text, env: listOf(text).optional() })).default({}),
  workflow: z.strictObject({
    phases: phases.min(1, "must have at least one phase"),
    support: phases.default([]),
  }),
  notify: runNotify.optional(),
  // These only describe the team.
  version: z.unknown().optional(),
  cliq_version: z.unknown().optional(),
  tags: z.unknown().optional(),
  use_when: z.unknown().optional(),
  not_for: z.unknown().optional(),
  outputs: z.unknown().optional(),
});

export type Team = z.output<typeof teamSchema>;
export type PhaseFields = z.output<typeof phaseSchema>;
