import { messageOf } from "../../../core/errors.js";
import { suggest } from "../../../core/suggest.js";
import type { Reference } from "../../../review/definition.js";
import type { Condition } from "../../../review/flows/condition.js";
import type { Place } from "../../../workflow/problems.js";
import type { Report } from "../report.js";
import { type Earlier, parseCondition } from "./parse-condition.js";

/** What phases and stages have in common. */
interface Linked {
  readonly id: string;
  readonly depends_on: readonly string[];
}

export function checkIds(sections: readonly Linked[], noun: Earlier["noun"], place: Place, report: Report): void {
  const ids = sections.map(({ id }) => id);
  sections.forEach(({ id, depends_on: needs }, index) => {
    if (ids.indexOf(id) < index)
      report.refuse([...place, index, "id"], `two ${noun}s have the id "${id}". Rename one.`);
    for (const [at, need] of needs.entries())
      if (!ids.includes(need))
        report.refuse(
          [...place, index, "depends_on", at],
          `"${id}" depends on "${need}", which is no ${noun}. ${suggest(need, ids)}`,
        );
  });
}

interface Conditional {
  readonly condition?: string;
  readonly skip_if?: string;
}

export function conditionsOf({ condition, skip_if: skipIf }: Conditional, earlier: Earlier): Condition[] {
  const conditions: Condition[] = [];
  if (condition !== undefined)
    conditions.push({ otherwise: `Its condition is false: ${condition}`, test: parseCondition(condition, earlier) });
  if (skipIf !== undefined)
    conditions.push({
      otherwise: `Its skip_if is true: ${skipIf}`,
      test: { kind: "not", of: parseCondition(skipIf, earlier) },
    });
  return conditions;
}

export function checkConditions(written: Conditional, earlier: Earlier, place: Place, report: Report): void {
  for (const key of ["condition", "skip_if"] as const) {
    try {
      conditionsOf({ [key]: written[key] }, earlier);
    } catch (error) {
      report.refuse([...place, key], `"${key}" cannot be read: ${messageOf(error)}`);
    }
  }
}

/** A review that a phase or a stage runs. */
export interface Entry extends Reference {
  readonly args?: Readonly<Record<string, unknown>>;
  readonly condition?: string;
}
