import { nearest } from "../core/suggest.js";
import { isRecord, ownValue } from "../core/values.js";
import { Expressions } from "./expressions.js";
import { checkSteps } from "./graph.js";
import type { Graph, GraphStep } from "./host.js";
import { resolveInputs } from "./inputs.js";
import { Notes } from "./notes.js";
import { type Place, textIn } from "./problems.js";
import { type CheckedWorkflow, headSchema, outlineSchema } from "./schema.js";
import { fillSettings, NotYetKnown } from "./settings.js";
import { kindsOf, STEP_KINDS, STEP_SCHEMAS, type Step } from "./step-schemas.js";

/** A workflow as a reader hands it over. */
export interface Definition {
  readonly value: unknown;
  /** Used when the workflow does not name itself. */
  readonly name: string;
  /** Where a place is in the source, such as `ship.yaml:14`. */
  locate(place: Place): string;
}

/** A checked workflow, with those that it uses. Plain JSON: a run's journal holds its plan. */
export interface Plan {
  readonly workflow: CheckedWorkflow;
  readonly steps: readonly GraphStep[];
  /** Where the paths in it start. */
  readonly dir: string;
  /** By the id of the step that uses each. */
  readonly subplans: Readonly<Record<string, Plan>>;
}

export interface GivenInputs {
  readonly values: Readonly<Record<string, unknown>>;
  /** Inputs that other steps will give. No setting can depend on them. */
  readonly later?: readonly string[];
  /** For checking a workflow without running it: a setting that depends on an unknown input goes unchecked. */
  readonly isDraft?: boolean;
  readonly mayLackInputs?: boolean;
}

export interface Checked extends Pick<Plan, "workflow" | "steps"> {
  readonly inputs: Readonly<Record<string, unknown>>;
  /** The value of an expression that needs only the inputs which are known. Throws for any other. */
  evaluate(expression: string): unknown;
}

/** Throws `DefinitionError` for a fault in the workflow, and `ConfigurationError` for one in the inputs. */
export function checkWorkflow(
  definition: Definition,
  { values, later = [], isDraft = false, mayLackInputs }: GivenInputs,
): Checked {
  const notes = new Notes(definition.locate);
  if (!isRecord(definition.value)) notes.refuse([], 'a workflow is a mapping with a list of "steps".');
  const written: Record<string, unknown> = { name: definition.name, ...notes.sound(definition.value as object) };
  const specs = notes.sound(notes.parse(headSchema, written, [])).inputs;
  const missing = mayLackInputs
    ? Object.keys(specs).filter((name) => specs[name]?.required && ownValue(values, name) === undefined)
    : [];
  const unknown = new Set([...later, ...missing]);
  const inputs = resolveInputs(textIn(written.name), specs, values, unknown);

  const ids = (Array.isArray(written.steps) ? written.steps : []).flatMap((step) =>
    isRecord(step) ? textIn(step.id) : [],
  );
  const expressions = new Expressions(specs, ids);
  const evaluate = (expression: string): unknown => {
    const input = expressions
      .compile(expression)
      .references.find(({ root, name }) => root === "inputs" && unknown.has(name));
    if (input) throw new NotYetKnown(input.name, isDraft);
    return expressions.evaluate(expression, { inputs: (name) => ownValue(inputs, name) });
  };
  const isLeftOut = (name: string): boolean =>
    Object.hasOwn(specs, name) && !unknown.has(name) && ownValue(inputs, name) === undefined;
  const filled = notes.sound(fillSettings(written, { evaluate, isLeftOut }, notes));

  const outline = notes.sound(notes.parse(outlineSchema, filled, []));
  const workflow = notes.sound({
    ...outline,
    steps: outline.steps.flatMap((step, index) => parseStep(step, ["steps", index], notes) ?? []),
  });
  if (written.max_parallel === undefined) {
    // A step that asks for more at once must not be held to a limit that its author never set.
    workflow.max_parallel = workflow.steps.reduce(
      (most, step) => Math.max(most, step.max_parallel ?? 0),
      workflow.max_parallel,
    );
  }
  if (workflow.workspace.kind === "folder" && workflow.workspace.title !== undefined)
    notes.refuse(["workspace", "title"], '"title" applies only to a worktree. Add "kind: worktree".');
  compiled.set(workflow.steps, expressions);
  return { workflow, inputs, evaluate, steps: notes.sound(checkSteps(workflow, expressions, notes)) };
}

function parseStep(step: unknown, place: Place, notes: Notes): Step | undefined {
  const complain = (message: string, key?: string): undefined =>
    notes.refuse(key === undefined ? place : [...place, key], message);
  const choices = STEP_KINDS.join(", ");
  if (!isRecord(step)) return complain(`a step is a mapping with an id and one of: ${choices}.`);

  const [kind, second] = kindsOf(step);
  if (second) return complain(`a step has both "${kind}" and "${second}". Split it into two steps.`, second);
  if (kind) return notes.parse(STEP_SCHEMAS[kind], step, place);
  for (const key of Object.keys(step)) {
    const meant = nearest(key, STEP_KINDS);
    if (meant) return complain(`unknown key "${key}". Did you mean "${meant}"?`, key);
  }
  return complain(`step "${textIn(step.id)}" does nothing. Give it one of: ${choices}.`);
}

const compiled = new WeakMap<readonly Step[], Expressions>();

export function expressionsOf({ inputs, steps }: CheckedWorkflow): Expressions {
  const expressions =
    compiled.get(steps) ??
    new Expressions(
      inputs,
      steps.map(({ id }) => id),
    );
  compiled.set(steps, expressions);
  return expressions;
}

/** The sub-workflow that a step uses, if it uses one. */
export function subplanOf({ subplans }: Plan, id: string): Plan | undefined {
  return ownValue(subplans, id);
}

export function graphOf(plan: Plan): Graph {
  const steps = plan.steps.map((step) => {
    const subplan = subplanOf(plan, step.id);
    return subplan ? { ...step, graph: graphOf(subplan) } : step;
  });
  return { steps, maxParallel: plan.workflow.max_parallel };
}

/** A plan and all of its sub-workflows. */
export function plansIn(plan: Plan): Plan[] {
  return [plan, ...Object.values(plan.subplans).flatMap(plansIn)];
}

export function stepsIn(plan: Plan): Step[] {
  return plansIn(plan).flatMap(({ workflow }) => workflow.steps);
}
