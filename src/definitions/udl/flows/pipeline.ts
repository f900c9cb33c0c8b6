import * as z from "zod";
import type { Reference } from "../../../review/definition.js";
import type { Place } from "../../../workflow/problems.js";
import { orText } from "../../../workflow/schema-parts.js";
import { interfaceSchema, textSchema } from "../common.js";
import type { Report } from "../report.js";
import type { Earlier } from "./parse-condition.js";
import { checkWeights, expression, fields, gateShape, id, milliseconds, nonEmpty, ref } from "./schema-parts.js";
import { checkConditions, checkIds, type Entry } from "./sections.js";

const args = z.record(z.string(), z.unknown()).optional();
const entries = nonEmpty(
  orText(fields({ ref, args, condition: expression.optional() }), (only) => ({ ref: only })),
).optional();

const IN_THE_COMMAND = "Write it into the command.";
const shellStep = fields(
  {
    name: textSchema,
    command: textSchema.refine(
      (command) => !/\{\{\s*(params|input|arguments|stages)\./.test(command),
      "has a {{ template }}, which is not filled in. The target is in $ARGUMENTS",
    ),
    timeout: milliseconds.optional(),
    continue_on_error: z.boolean().default(false),
    retries: z.int().min(0, "must be 0 or more").max(100, "must be 100 at most").default(0),
    retry_delay: milliseconds.optional(),
  },
  {
    refused: Object.fromEntries(
      ["env", "working_dir", "condition", "expect_empty", "expect_match", "always_run"].map((key) => [
        key,
        IN_THE_COMMAND,
      ]),
    ),
  },
);

const NO_ROLLBACK = "Nothing is undone after a failure.";
const stage = fields(
  {
    id,
    name: textSchema.optional(),
    depends_on: z.array(z.string()).default([]),
    condition: expression.optional(),
    skip_if: expression.optional(),
    timeout: milliseconds.optional(),
    gate: fields({
      ...gateShape,
      on_failure: z.enum(["abort", "warn", "skip"]).default("abort"),
      on_success: z.enum(["continue", "skip_remaining"]).default("continue"),
    }).optional(),
    type: z.enum(["workflow", "command", "agents", "steps"]).optional(),
    ref: ref.optional(),
    args,
    workflows: entries,
    commands: entries,
    agents: entries,
    steps: nonEmpty(shellStep).optional(),
  },
  { warned: { rollback: NO_ROLLBACK, artifacts: "No file is kept." } },
);

export const pipelineSchema = fields(
  { interface: interfaceSchema, stages: nonEmpty(stage) },
  {
    warned: {
      triggers: "The pipeline runs only when it is started.",
      rollback: NO_ROLLBACK,
      notifications: "Nobody is notified.",
      artifacts: "No file is kept.",
      state: "The run's journal is its state.",
      environment: "Shell steps get the caller's environment.",
      postflight: "Nothing runs after the stages.",
    },
  },
);

export type PipelineDefinition = z.output<typeof pipelineSchema>;
export type Stage = z.output<typeof stage>;

const LISTS = { workflows: ["workflow"], commands: ["command", "agent"], agents: ["agent"] } as const;
const LIST_KEYS = Object.keys(LISTS) as (keyof typeof LISTS)[];

export function entriesOfStage(written: Stage): Entry[] {
  const listed = LIST_KEYS.flatMap((key) => (written[key] ?? []).map((entry) => ({ ...entry, types: LISTS[key] })));
  const types = written.type === "workflow" ? LISTS.workflows : LISTS.commands;
  const all: Entry[] = written.ref ? [{ ref: written.ref, types }] : listed;
  return all.map((entry) => ({ ...entry, args: { ...written.args, ...entry.args } }));
}

export function beforeStage(index: number, stages: readonly Stage[]): Earlier {
  const earlier = stages.slice(0, index).map((each) => [each.id, (each.steps ?? []).map(({ name }) => name)] as const);
  return { noun: "stage", sections: new Map(earlier) };
}

export function checkPipeline({ stages }: PipelineDefinition, report: Report): Reference[] {
  checkIds(stages, "stage", ["pipeline", "stages"], report);
  stages.forEach((each, index) => {
    const at = ["pipeline", "stages", index];
    const later = stages.slice(index).find((other) => each.depends_on.includes(other.id));
    if (later)
      report.refuse(
        [...at, "depends_on"],
        `"${each.id}" depends on "${later.id}", which does not come before it. Stages run in the order of the file.`,
      );
    checkContent(each, at, report);
    const earlier = beforeStage(index, stages);
    checkConditions(each, earlier, at, report);
    for (const key of LIST_KEYS)
      for (const [position, entry] of (each[key] ?? []).entries())
        checkConditions(entry, earlier, [...at, key, position], report);
  });
  return stages.flatMap(entriesOfStage);
}

function checkContent(written: Stage, place: Place, report: Report): void {
  const { gate, steps } = written;
  if ([written.ref, steps, LIST_KEYS.some((key) => written[key])].filter(Boolean).length !== 1)
    report.refuse(
      place,
      `stage "${written.id}" needs exactly one of: a "ref"; shell "steps"; or lists of "workflows", "commands" and "agents".`,
    );
  if (written.ref && written.type !== "workflow" && written.type !== "command")
    report.refuse([...place, "ref"], '"ref" needs "type: workflow" or "type: command" beside it.');
  if (steps && written.args) report.unsupported([...place, "args"], "Shell steps take no options.");
  if (steps && gate?.threshold !== undefined)
    report.unsupported([...place, "gate", "threshold"], "Shell steps have no score. The gate holds if they pass.");
  const refs = entriesOfStage(written).map((entry) => entry.ref);
  if (gate) checkWeights(gate.aggregate, gate.weights, refs, [...place, "gate"], report);
}
