import * as z from "zod";
import { fitsType, INPUT_TYPES } from "./inputs.js";
import { runNotify } from "./notify-schema.js";
import { count, dollars, duration, listOf, name, orText, text } from "./schema-parts.js";
import { failurePolicy, type Step, type WrittenStep } from "./step-schemas.js";
import { triggersSchema } from "./trigger-schema.js";

const MAX_STEPS = 10_000;

const input = z
  .strictObject({
    type: z.enum(INPUT_TYPES).default("string"),
    description: z.string().optional(),
    required: z.boolean().default(false),
    default: z.unknown().optional(),
  })
  .refine((spec) => spec.default === undefined || fitsType(spec.type, spec.default), {
    path: ["default"],
    message: "must be of the input's type",
  });

const output = orText(
  z.strictObject({ value: text, type: z.enum(INPUT_TYPES).optional(), description: z.string().optional() }),
  (value) => ({ value }),
);

/** An agent that this workflow brings along. It shadows any other of its name. Paths start at the workflow's folder. */
const agent = z
  .strictObject({
    /** The program of a custom agent, or a folder with its manifest.json. */
    entry: text.optional(),
    /** The command of an agent that speaks the Agent Client Protocol. */
    acp: z.array(text).min(1).optional(),
    /** The ACP session mode to work in. */
    mode: text.optional(),
    /** The names of the variables that it is given. */
    env: listOf(text).optional(),
  })
  .refine(
    ({ entry, acp }) => (entry === undefined) !== (acp === undefined),
    'must have exactly one of "entry" and "acp"',
  )
  .refine(({ mode, acp }) => mode === undefined || acp !== undefined, {
    path: ["mode"],
    message: 'applies only with "acp"',
  });

/** Steps are parsed one by one, by kind: a union would report a fault against every kind at once. */
export const outlineSchema = z.strictObject({
  $schema: z.string().optional(),
  name: text,
  description: z.string().optional(),
  on: triggersSchema.optional(),
  inputs: z.record(name, input).default({}),
  outputs: z.record(name, output).default({}),
  workspace: z
    .strictObject({
      kind: z.enum(["folder", "worktree"]).default("folder"),
      title: z.string().optional(),
      setup: listOf(text).optional(),
      carry: listOf(text).optional(),
    })
    .prefault({}),
  budget: z
    .strictObject({
      usd: dollars.optional(),
      tokens: count.optional(),
      time: duration.optional(),
      unknown_price: z.enum(["refuse", "warn"]).default("refuse"),
    })
    .prefault({}),
  sandbox: z
    .strictObject({ mode: z.enum(["off", "auto", "required"]).default("off"), network: z.boolean().default(false) })
    .prefault({}),
  agents: z.record(name, agent).default({}),
  default_agent: text.optional(),
  /** Programs that must be on PATH before the first step. */
  requires: listOf(text).default([]),
  max_parallel: count.default(8),
  on_failure: failurePolicy.default("continue"),
  notify: runNotify.optional(),
  steps: z
    .array(z.unknown())
    .min(1, "must have at least one step")
    .max(MAX_STEPS, "may be 10,000 at most. Repeat one with for_each"),
});

/** The top-level keys and the inputs: what can be checked before the settings that depend on inputs are known. */
export const headSchema = z.strictObject({
  ...Object.fromEntries(Object.keys(outlineSchema.shape).map((key) => [key, z.unknown().optional()])),
  inputs: outlineSchema.shape.inputs,
});

export type DeclaredAgent = z.output<typeof agent>;

/** A workflow that has been checked, with its defaults and settings filled in. Plain JSON. */
export type CheckedWorkflow = Omit<z.output<typeof outlineSchema>, "steps"> & { readonly steps: readonly Step[] };

/** A workflow as it is written. */
export type Workflow = Omit<z.input<typeof outlineSchema>, "steps" | "name"> & {
  readonly name?: string;
  readonly steps: readonly WrittenStep[];
};
