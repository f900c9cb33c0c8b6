import * as z from "zod";
import { messageOf } from "../../../core/errors.js";
import type { Reference } from "../../../review/definition.js";
import { parseCheckCommand, withTarget } from "../../../review/flows/check-command.js";
import { CHECK_KINDS, type Check } from "../../../review/flows/flow.js";
import type { Place } from "../../../workflow/problems.js";
import { interfaceSchema, score, textSchema } from "../common.js";
import type { Report } from "../report.js";
import { aggregationShape, checkWeights, fields, milliseconds, nonEmpty, ref } from "./schema-parts.js";

const check = fields({
  check: z.enum(CHECK_KINDS),
  path: textSchema.optional(),
  command: textSchema.optional(),
  name: textSchema.optional(),
  var: textSchema.optional(),
  message: textSchema.optional(),
  expect_output: z.union([z.string(), z.number(), z.boolean()]).transform(String).optional(),
  expect_empty: z.boolean().optional(),
  on_fail: z.enum(["abort", "warn", "skip"]).default("abort"),
});

export const commandSchema = fields(
  {
    interface: interfaceSchema,
    invokes: fields({ agent: ref.optional(), agents: nonEmpty(ref).optional() }).optional(),
    agents: nonEmpty(ref).optional(),
    execution: fields({
      model: fields({ default: textSchema.optional(), allowed: nonEmpty(textSchema).optional() }).prefault({}),
      timeout: milliseconds.optional(),
      thresholds: fields({ pass: score.optional(), warn: score.optional() }).prefault({}),
      sequential: z.boolean().default(true),
      preflight: z.array(check).optional(),
    }).prefault({}),
    overrides: fields({ threshold: score.optional(), prompt: textSchema.optional() }).prefault({}),
    preflight: fields({ checks: z.array(check).default([]) }).prefault({}),
    aggregation: fields(aggregationShape("average")).prefault({}),
  },
  {
    warned: {
      iteration: "The command runs once.",
      postflight: "Nothing runs after the reviewers.",
      arguments: "Options are passed on as they are given.",
      output: "The result has its usual shape.",
    },
  },
);

export type CommandDefinition = z.output<typeof commandSchema>;

export function agentsOf({ invokes, agents }: CommandDefinition): string[] {
  return invokes?.agent ? [invokes.agent] : (invokes?.agents ?? agents ?? []);
}

export function checksOf({ preflight, execution }: CommandDefinition): Check[] {
  return [...preflight.checks, ...(execution.preflight ?? [])].map((each) => ({
    ...each,
    name: each.var ?? each.name,
  }));
}

export function checkCommand(command: CommandDefinition, report: Report): Reference[] {
  const { invokes, execution, aggregation, overrides } = command;
  const agents = agentsOf(command);
  if ([invokes?.agent, invokes?.agents, command.agents].filter(Boolean).length !== 1)
    report.refuse(
      ["command", "invokes"],
      'a command needs exactly one of "invokes.agent", "invokes.agents" and "agents".',
    );
  checkWeights(aggregation.method, aggregation.weights, agents, ["command", "aggregation"], report);

  const { model, thresholds } = execution;
  if (model.allowed && !model.allowed.includes(model.default ?? ""))
    report.refuse(
      ["command", "execution", "model"],
      `"default" must be one of "allowed": ${model.allowed.join(", ")}.`,
    );
  if ((thresholds.warn ?? 0) > (overrides.threshold ?? thresholds.pass ?? 100))
    report.refuse(["command", "execution", "thresholds", "warn"], '"warn" must not be above the score that passes.');

  for (const [index, each] of command.preflight.checks.entries())
    checkCheck(each, ["command", "preflight", "checks", index], report);
  for (const [index, each] of (execution.preflight ?? []).entries())
    checkCheck(each, ["command", "execution", "preflight", index], report);
  return agents.map((agent) => ({ ref: agent, types: ["agent"] }));
}

const NEEDED = {
  path_exists: "path",
  file_exists: "path",
  command: "command",
  env_var: "name",
  git_clean: undefined,
} as const;

function checkCheck(written: z.output<typeof check>, place: Place, report: Report): void {
  const given = { ...written, name: written.var ?? written.name };
  const needed = NEEDED[given.check];
  if (needed && given[needed] === undefined) report.refuse(place, `a "${given.check}" check needs "${needed}".`);
  for (const key of ["command", "expect_output", "expect_empty"] as const)
    if (given.check !== "command" && given[key] !== undefined)
      report.refuse([...place, key], `"${key}" applies only to a "command" check.`);
  try {
    const paths = given.command === undefined ? [] : parseCheckCommand(given.command, ".").paths;
    const outside = [...paths, withTarget(given.path ?? "", ".")].find((path) => path.split("/").includes(".."));
    if (outside) throw new Error(`"${outside}" has "..", and a check stays inside the target.`);
  } catch (error) {
    report.refuse([...place, needed ?? "check"], `this check is refused: ${messageOf(error)}`);
  }
}
