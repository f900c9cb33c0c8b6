import { messageOf } from "../core/errors.js";
import { suggest } from "../core/suggest.js";
import { isRecord } from "../core/values.js";
import type { Compiled, Expressions } from "./expressions.js";
import { findCycle } from "./find-cycle.js";
import type { GraphStep } from "./host.js";
import type { Notes } from "./notes.js";
import type { Place } from "./problems.js";
import type { CheckedWorkflow } from "./schema.js";
import type { Step } from "./step-schemas.js";
import { conditionOf, parseTemplate } from "./template.js";

type StepsById = ReadonlyMap<string, Step>;
type Complain = (place: Place, message: string) => void;

const DEFAULT_JUDGE_ROUNDS = 3;
/** The fields that are an expression with no `${{ }}` round it, and what each must give. */
const BARE_EXPRESSIONS: Readonly<Record<string, "bool" | "list" | undefined>> = {
  if: "bool",
  for_each: "list",
  "review.pass_if": "bool",
};

/** The steps as the interpreter sees them. They are sound only if nothing was refused. */
export function checkSteps(workflow: CheckedWorkflow, expressions: Expressions, notes: Notes): GraphStep[] {
  const byId = new Map<string, Step>();
  workflow.steps.forEach((step, index) => {
    if (byId.has(step.id)) notes.refuse(["steps", index, "id"], `two steps have the id "${step.id}". Rename one.`);
    byId.set(step.id, step);
  });
  const called = new Set(workflow.steps.flatMap(targetsOf));

  const steps = workflow.steps.map((step, index): GraphStep => {
    const complain: Complain = (place, message) =>
      notes.refuse(["steps", index, ...place], `step "${step.id}" ${message}`);
    checkLinks(step, byId, called, complain);
    const maxRounds = step.on_fail?.max_rounds ?? (routesOf(step).length > 0 ? DEFAULT_JUDGE_ROUNDS : undefined);
    return {
      id: step.id,
      needs: [...new Set(step.needs)],
      reads: readsOf(step, byId, expressions, complain),
      onFail: maxRounds === undefined ? undefined : { backTo: step.on_fail?.back_to, maxRounds },
      onFailure: step.on_failure ?? workflow.on_failure,
      isOnDemand: step.on_demand,
      retries: step.retries,
      runsOn: step.runs_on,
      forEach: step.for_each === undefined ? undefined : { maxParallel: step.max_parallel ?? workflow.max_parallel },
    };
  });

  for (const [name, { value }] of Object.entries(workflow.outputs)) {
    const complain: Complain = (place, message) => notes.refuse(place, `the output "${name}" ${message}`);
    const parts = compileAll(["outputs", name], () => parseTemplate(value).expressions, expressions, complain);
    if (parts.some(({ usesItem }) => usesItem))
      complain(["outputs", name], 'uses "item", which only a step with for_each has.');
  }
  for (const [place, source] of stringsIn(workflow.notify, ["notify"])) {
    const complain: Complain = (at, message) => notes.refuse(at, `"notify" ${message}`);
    compileAll(place, () => parseTemplate(source).expressions, expressions, complain);
  }
  const cycle = findCycle(byId);
  if (cycle) {
    const index = workflow.steps.findIndex((step) => step.id === cycle[0]);
    const message = `these steps need each other: ${cycle.join(" → ")}. To repeat steps, use on_fail.back_to.`;
    notes.refuse(["steps", index, "needs"], message);
  }
  return steps;
}

/** The steps that a gate's judge may send the run to. */
export function routesOf(step: Step): string[] {
  if (!("gate" in step) || !step.gate.judge) return [];
  return step.gate.judge.routes ?? [step.on_fail?.back_to].filter((id) => id !== undefined);
}

function checkLinks(step: Step, byId: StepsById, called: ReadonlySet<string | undefined>, complain: Complain): void {
  const unknown = (id: string): string => `"${id}", which is no step. ${suggest(id, byId.keys())}`;
  step.needs.forEach((need, at) => {
    if (!byId.has(need)) complain(["needs", at], `needs ${unknown(need)}`);
    if (byId.get(need)?.on_demand)
      complain(["needs", at], `needs "${need}", which runs only on demand and so may never run.`);
  });
  if (step.on_demand && step.needs.length > 0)
    complain(["needs"], "runs on demand, so it cannot have needs. It is given the failure that called it.");
  if (step.on_demand && !called.has(step.id))
    complain(["on_demand"], "runs on demand, but no on_fail.back_to or judge's routes names it.");

  const backTo = step.on_fail?.back_to;
  const routes = "gate" in step ? (step.gate.judge?.routes ?? []) : [];
  if (step.on_fail && backTo === undefined && routes.length === 0)
    complain(["on_fail"], 'has on_fail with no "back_to". Name the step to go back to.');
  const targets = routes.map((id, at): [Place, string] => [["gate", "judge", "routes", at], id]);
  for (const [place, id] of backTo === undefined
    ? targets
    : [[["on_fail", "back_to"], backTo] as [Place, string], ...targets]) {
    if (id === step.id || (byId.get(id)?.on_demand && !step.on_demand) || isUpstream(id, step, byId)) continue;
    complain(
      place,
      `goes back to ${byId.has(id) ? `"${id}", which does not come before it. Add it to needs, or make it on_demand.` : unknown(id)}`,
    );
  }

  if ("prompt" in step && step.review && !(step.read_only && step.output_schema))
    complain(["review"], 'has "review", which needs "read_only: true" and an "output_schema".');
  for (const [key, partner] of [
    ["max_items", "for_each"],
    ["max_parallel", "for_each"],
    ["retry_delay", "retries"],
  ] as const) {
    if (step[key] !== undefined && step[partner] === undefined)
      complain([key], `has "${key}", which applies only with "${partner}".`);
  }
}

function readsOf(step: Step, byId: StepsById, expressions: Expressions, complain: Complain): string[] {
  const reads = new Set(step.needs);
  for (const [place, source] of templatesOf(step)) {
    const wanted = BARE_EXPRESSIONS[place.join(".")];
    const sources = (): readonly string[] => (wanted ? [conditionOf(source)] : parseTemplate(source).expressions);
    for (const { references, type, usesItem } of compileAll(place, sources, expressions, complain)) {
      if (wanted && type !== "dyn" && !type.startsWith(wanted)) {
        complain(
          place,
          `has a "${String(place.at(-1))}" that gives ${type}, where ${wanted === "bool" ? "true or false" : "a list"} is needed.`,
        );
      }
      if (usesItem && (step.for_each === undefined || place[0] === "for_each" || place[0] === "notify"))
        complain(place, 'uses "item", which only the work of a for_each has.');
      if (place[0] !== "review" && references.some(({ root, name }) => root === "run" && name === "answer"))
        complain(place, 'uses run.answer, which only its "review" can read.');
      for (const { name } of references.filter(({ root }) => root === "steps")) {
        // A notification is sent when its step is over.
        if (place[0] === "notify" && name === step.id) continue;
        if (!reads.has(name) && !isReadable(name, step, byId)) {
          const advice = step.on_demand ? "the needs of each step that calls it" : "its needs";
          complain(place, `uses steps.${name}, which does not come before it. Add "${name}" to ${advice}.`);
        }
        reads.add(name);
      }
    }
  }
  return [...reads];
}

function compileAll(
  place: Place,
  sources: () => readonly string[],
  expressions: Expressions,
  complain: Complain,
): Compiled[] {
  try {
    return sources().map((source) => expressions.compile(source));
  } catch (error) {
    complain(place, `has a fault ${messageOf(error).replace(/^(?!in )/, "here: ")}`);
    return [];
  }
}

/** Every string that is filled in when the step starts. */
function templatesOf(step: Step): [Place, string][] {
  const fields: Record<string, unknown> = { if: step.if, for_each: step.for_each, env: step.env, notify: step.notify };
  if ("run" in step) fields.run = typeof step.run === "string" ? step.run : step.run.map(({ run }) => ({ run }));
  if ("prompt" in step) Object.assign(fields, { prompt: step.prompt, with: step.with, review: step.review });
  if ("gate" in step) fields.gate = { run: step.gate.run, judge: { prompt: step.gate.judge?.prompt } };
  if ("approval" in step) fields.approval = { message: step.approval.message };
  if ("uses" in step) Object.assign(fields, { with: step.with, message: step.message });
  return stringsIn(fields, []);
}

function stringsIn(value: unknown, place: Place): [Place, string][] {
  if (typeof value === "string") return [[place, value]];
  if (Array.isArray(value)) return value.flatMap((entry, at) => stringsIn(entry, [...place, at]));
  return isRecord(value) ? Object.entries(value).flatMap(([key, entry]) => stringsIn(entry, [...place, key])) : [];
}

/** An on-demand step can read what comes before every step that may call it. */
function isReadable(id: string, step: Step, byId: StepsById): boolean {
  if (!step.on_demand) return isUpstream(id, step, byId);
  const callers = [...byId.values()].filter((other) => other !== step && targetsOf(other).includes(step.id));
  return callers.every((caller) => isUpstream(id, caller, byId));
}

function targetsOf(step: Step): (string | undefined)[] {
  return [step.on_fail?.back_to, ...routesOf(step)];
}

/** By a step's id, the steps that were found to follow it. Many steps of a long chain may read its first. */
const followers = new WeakMap<StepsById, Map<string, Set<string>>>();

function isUpstream(id: string, step: Step, byId: StepsById): boolean {
  const byLeader = followers.get(byId) ?? new Map<string, Set<string>>();
  const following = byLeader.get(id) ?? new Set<string>();
  followers.set(byId, byLeader.set(id, following));
  const found = new Set(step.needs);
  for (const need of found) {
    if (need === id || following.has(need)) {
      following.add(step.id);
      return true;
    }
    for (const next of byId.get(need)?.needs ?? []) found.add(next);
  }
  return false;
}
