import * as z from "zod";
import { classifyDecision } from "../../../review/decisions.js";
import type { Reference } from "../../../review/definition.js";
import { findCycle } from "../../../workflow/find-cycle.js";
import { interfaceSchema, score, textSchema } from "../common.js";
import type { Report } from "../report.js";
import type { Earlier } from "./parse-condition.js";
import {
  aggregationShape,
  checkWeights,
  expression,
  fields,
  gateShape,
  id,
  milliseconds,
  nonEmpty,
  ref,
} from "./schema-parts.js";
import { checkConditions, checkIds, type Entry } from "./sections.js";

const step = fields({
  command: ref.optional(),
  agent: ref.optional(),
  args: z.record(z.string(), z.unknown()).optional(),
  condition: expression.optional(),
});

const phase = fields(
  {
    id,
    name: textSchema.optional(),
    steps: nonEmpty(step).optional(),
    commands: nonEmpty(ref).optional(),
    parallel: z.boolean().default(false),
    depends_on: z.array(z.string()).default([]),
    timeout: milliseconds.optional(),
    condition: expression.optional(),
    skip_if: expression.optional(),
    gate: fields({
      ...gateShape,
      warn_threshold: score.optional(),
      on_warn: z.enum(["continue", "warn", "stop"]).optional(),
      on_fail: z.enum(["stop", "warn", "skip", "abort"]).default("stop"),
    }).optional(),
  },
  {
    warned: {
      group: 'Phases are ordered by "depends_on" alone.',
      barrier: 'Phases are ordered by "depends_on" alone.',
      inputs: 'Give a step its options in "args".',
    },
  },
);

const CATEGORIES = { SHIP: "positive", HOLD: "conditional", BLOCK: "negative" } as const;
const word = z
  .string()
  .regex(/^[\p{L}\p{N}_ -]+$/u, "must be another word for this decision. A rule belongs in a gate");

export const workflowSchema = fields(
  {
    interface: interfaceSchema,
    orchestration: fields({
      phases: nonEmpty(phase),
      on_failure: z.enum(["stop", "abort", "continue", "warn"]).default("stop"),
      max_parallel: z.int().min(1, "must be 1 or more").optional(),
    }),
    aggregation: fields({
      score: fields(aggregationShape("weighted_average")).prefault({}),
      decision: z
        .strictObject({ SHIP: word.default("SHIP"), HOLD: word.default("HOLD"), BLOCK: word.default("BLOCK") })
        .prefault({}),
    }).prefault({}),
  },
  {
    warned: {
      context: "No detector runs.",
      arguments: "Options are passed on as they are given.",
      iteration: "The workflow runs once.",
      preflight: "Put the checks in a command.",
      postflight: "Nothing runs after the phases.",
      outputs: "The result has its usual shape.",
    },
  },
);

export type WorkflowDefinition = z.output<typeof workflowSchema>;
export type Phase = z.output<typeof phase>;

export function entriesOfPhase({ steps = [], commands = [] }: Phase): Entry[] {
  return [
    ...steps.map(
      ({ command, agent = "", args, condition }): Entry => ({
        ref: command ?? agent,
        types: command ? ["command", "agent"] : ["agent"],
        args,
        condition,
      }),
    ),
    ...commands.map((each): Entry => ({ ref: each, types: ["command", "agent"] })),
  ];
}

/** Only the phases that it depends on, directly or not, are sure to be over when it starts. */
export function beforePhase({ depends_on: needs }: Phase, phases: readonly Phase[]): Earlier {
  const found = new Set(needs);
  for (const need of found)
    for (const next of phases.find((each) => each.id === need)?.depends_on ?? []) found.add(next);
  return { noun: "phase", sections: new Map([...found].map((each) => [each, []])) };
}

export function checkWorkflow(
  { orchestration: { phases }, aggregation }: WorkflowDefinition,
  report: Report,
): Reference[] {
  const place = ["workflow", "orchestration", "phases"];
  checkIds(phases, "phase", place, report);
  const cycle = findCycle(new Map(phases.map((each) => [each.id, { needs: each.depends_on }])));
  if (cycle)
    report.refuse(
      [...place, phases.findIndex((each) => each.id === cycle[0]), "depends_on"],
      `these phases depend on each other in a cycle: ${cycle.join(" → ")}. Remove one of the links.`,
    );

  phases.forEach((each, index) => {
    const at = [...place, index];
    const earlier = beforePhase(each, phases);
    if (!each.steps === !each.commands)
      report.refuse(at, `phase "${each.id}" needs exactly one of "steps" and "commands".`);
    checkConditions(each, earlier, at, report);
    for (const [position, entry] of (each.steps ?? []).entries()) {
      if (!entry.command === !entry.agent)
        report.refuse([...at, "steps", position], 'a step needs exactly one of "command" and "agent".');
      checkConditions(entry, earlier, [...at, "steps", position], report);
    }
    const refs = entriesOfPhase(each).map((entry) => entry.ref);
    if (each.gate) checkWeights(each.gate.aggregate, each.gate.weights, refs, [...at, "gate"], report);
  });

  const { method, weights } = aggregation.score;
  checkWeights(
    method,
    weights,
    phases.map((each) => each.id),
    ["workflow", "aggregation", "score"],
    report,
  );
  for (const key of ["SHIP", "HOLD", "BLOCK"] as const) {
    const renamed = aggregation.decision[key];
    if (![CATEGORIES[key], "neutral"].includes(classifyDecision(renamed)))
      report.refuse(
        ["workflow", "aggregation", "decision", key],
        `"${renamed}" already means something other than ${key}. Choose another word.`,
      );
  }
  return phases.flatMap(entriesOfPhase);
}
