import { ConfigurationError, DefinitionError } from "../core/errors.js";
import { hashOf } from "../core/hash.js";
import { suggest } from "../core/suggest.js";
import { ownValue } from "../core/values.js";
import { type Checked, checkWorkflow, type GivenInputs, type Plan } from "../workflow/plan.js";
import type { Place } from "../workflow/problems.js";
import type { CheckedWorkflow, Workflow } from "../workflow/schema.js";
import type { StepOf } from "../workflow/step-schemas.js";
import { renderValue } from "../workflow/template.js";
import { isWorkflowName, type SearchPlaces, workflowNames } from "./find-workflow.js";
import { type LoadedDefinition, loadWorkflow } from "./load-workflow.js";

export interface Planning extends SearchPlaces {
  /** What else `uses:` can name in a workflow: runners, and agents with or without an action. These come first. */
  otherNames(workflow: CheckedWorkflow, dir: string): readonly string[];
  /** Sub-workflows that were translated from another format, and so are in no file. */
  readonly inline?: Readonly<Record<string, Workflow>>;
}

export interface PlanTree {
  readonly plan: Plan;
  readonly inputs: Readonly<Record<string, unknown>>;
  readonly source: string | undefined;
  /** Of the definition and every one that it uses. */
  readonly sha256: string;
  readonly warnings: readonly string[];
  /** What the plan, and each of its subplans, was read from. */
  readonly definitions: ReadonlyMap<Plan, LoadedDefinition>;
}

const MAX_NESTING = 16;
/** A few files that each use the next several times would otherwise multiply without end. */
export const MAX_USES = 250;

/** Loads and checks a workflow, and all the workflows that it uses. */
export function planTree(workflow: string | Workflow, given: GivenInputs, planning: Planning): PlanTree {
  const loaded = new Map<string, LoadedDefinition>();
  const root = loadWorkflow(workflow, planning);
  const warnings = new Set<string>();
  const definitions = new Map<Plan, LoadedDefinition>();
  let uses = 0;

  function plan(
    definition: LoadedDefinition,
    checked: Checked,
    trail: readonly LoadedDefinition[],
    isInWorktree: boolean,
  ): Plan {
    const { workflow: outer, steps } = checked;
    const places = { ...planning, besideDir: definition.dir };
    const others = new Set(
      outer.steps.some((step) => "uses" in step) ? planning.otherNames(outer, definition.dir) : [],
    );
    for (const warning of definition.warnings) warnings.add(warning);

    const subplans = outer.steps.flatMap((step, index): [string, Plan][] => {
      if (!("uses" in step)) return [];
      const fault = (key: Place, message: string): DefinitionError =>
        new DefinitionError([`${definition.locate(["steps", index, ...key])}: step "${step.id}" ${message}`]);
      const isPath = /\/|\.(ya?ml|json)$/i.test(step.uses);
      if (others.has(step.uses) || (!isPath && others.has(step.uses.split(".")[0] ?? ""))) {
        if (step.message !== undefined)
          throw fault(["message"], 'has "message", which only a sub-workflow takes. Use "with".');
        return [];
      }
      const inline = ownValue(planning.inline, step.uses);
      if (!inline && !isPath && !isWorkflowName(step.uses, places)) {
        throw fault(
          ["uses"],
          `uses "${step.uses}", which is no workflow, agent or runner. ${suggest(step.uses, [...others, ...workflowNames(places)])}`,
        );
      }
      if (step.workspace === "worktree")
        throw fault(
          ["workspace"],
          "is a sub-workflow, which works where its caller does. Give its steps their own worktrees.",
        );
      if (trail.length >= MAX_NESTING)
        throw fault(["uses"], `nests workflows more than ${MAX_NESTING} deep. Flatten some of them.`);
      if (++uses > MAX_USES)
        throw fault(["uses"], `makes more than ${MAX_USES} uses of sub-workflows in all. Repeat one with for_each.`);

      try {
        const key = `${definition.dir}\0${step.uses}`;
        const inner = loaded.get(key) ?? loadWorkflow(inline ?? step.uses, places);
        loaded.set(key, inner);
        if (inner.file !== undefined && trail.some(({ file }) => file === inner.file))
          throw fault(
            ["uses"],
            `uses "${step.uses}", which it is itself inside. Workflows cannot be nested in a cycle.`,
          );
        const innerChecked = checkWorkflow(inner, { ...argumentsOf(step, checked), isDraft: given.isDraft });
        const { kind, setup, carry } = innerChecked.workflow.workspace;
        if (kind === "worktree" && !isInWorktree)
          throw fault(
            ["uses"],
            `uses "${step.uses}", which needs a worktree. Give this workflow "workspace: { kind: worktree }".`,
          );
        if (innerChecked.workflow.notify)
          warnings.add(`"${step.uses}" is part of its caller's run, so only its steps' own "notify" is used.`);
        if (setup || carry)
          warnings.add(`"${step.uses}" works in its caller's workspace, so its own setup and carry are not used.`);
        return [[step.id, plan(inner, innerChecked, [...trail, inner], isInWorktree)]];
      } catch (error) {
        throw error instanceof ConfigurationError
          ? fault(["uses"], `cannot use "${step.uses}". ${error.message}`)
          : error;
      }
    });
    const planned = { workflow: outer, steps, dir: definition.dir, subplans: Object.fromEntries(subplans) };
    definitions.set(planned, definition);
    return planned;
  }

  const checked = checkWorkflow(root, given.isDraft ? { ...given, mayLackInputs: true } : given);
  const whole = plan(root, checked, [root], checked.workflow.workspace.kind === "worktree");
  const sha256 =
    loaded.size === 0 ? root.sha256 : hashOf([root, ...loaded.values()].map((each) => each.sha256).join(" "));
  return { plan: whole, inputs: checked.inputs, source: root.file, sha256, warnings: [...warnings], definitions };
}

/** A sub-workflow's inputs, split into those that are known before the run and those that steps will give. */
function argumentsOf(step: StepOf<"uses">, { evaluate }: Checked): GivenInputs {
  const values: [string, unknown][] = [];
  const later: string[] = [];
  for (const [name, value] of Object.entries(step.with ?? {})) {
    try {
      values.push([name, renderValue(value, evaluate)]);
    } catch {
      later.push(name);
    }
  }
  return { values: Object.fromEntries(values), later };
}
