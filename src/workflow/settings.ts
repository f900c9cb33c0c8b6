import { messageOf } from "../core/errors.js";
import { isRecord } from "../core/values.js";
import type { Notes } from "./notes.js";
import type { Place } from "./problems.js";
import { renderValue } from "./template.js";

/** Fields that are filled in as their step starts, and prose. Every other field is a setting. */
const LATER =
  /^(description|on|inputs|outputs|notify|steps\.\d+\.(description|run|prompt|if|env|with|message|for_each|notify|review|gate\.run))$/;
const LATER_IF_TEXT = /^steps\.\d+\.(approval(\.message)?|gate\.judge(\.prompt)?)$/;
/** Fields that shape the graph or are run as code, which an input must never do. */
const LITERAL =
  /^(name|agents|requires|workspace\.setup|steps\.\d+\.(id|needs|uses|hooks|on_fail\.back_to|gate\.judge\.routes))(\.|$)/;

/** Whether a field, such as `steps.0.max_turns`, may be an expression whatever its own type. */
export function isSetting(field: string): boolean {
  const parts = field.split(".");
  return !LITERAL.test(field) && !parts.some((_, at) => LATER.test(parts.slice(0, at + 1).join(".")));
}

/** An expression needs an input that is not known before the run. */
export class NotYetKnown extends Error {
  /** Whether the workflow is only being checked, so that the setting can be passed over. */
  readonly isHarmless: boolean;

  constructor(input: string, isHarmless: boolean) {
    super(`this setting is fixed when the run starts, but the input "${input}" comes from a step.`);
    this.isHarmless = isHarmless;
  }
}

interface SettingInputs {
  evaluate(expression: string): unknown;
  /** Whether an input is optional and was not given. */
  isLeftOut(name: string): boolean;
}

/**
 * A copy of a definition in which each setting that is an expression has its value, so that the schema checks the
 * value itself. A setting that is one expression keeps that expression's type, and one that is an optional
 * input keeps its default when that is left out.
 */
export function fillSettings(value: unknown, inputs: SettingInputs, notes: Notes, place: Place = []): unknown {
  const field = place.join(".");
  if (LATER.test(field)) return value;
  const fill = (entry: unknown, key: string | number): unknown => fillSettings(entry, inputs, notes, [...place, key]);
  if (Array.isArray(value)) return value.map(fill).filter((entry) => entry !== undefined);
  if (isRecord(value)) return Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, fill(entry, key)]));
  if (typeof value !== "string" || !value.includes("${{") || LATER_IF_TEXT.test(field)) return value;
  try {
    if (LITERAL.test(field))
      throw new Error(`"${String(place.findLast((key) => typeof key === "string"))}" takes no expressions.`);
    const input = /^\$\{\{\s*inputs\.([\w-]+)\s*\}\}$/.exec(value)?.[1];
    return input !== undefined && inputs.isLeftOut(input) ? undefined : renderValue(value, inputs.evaluate);
  } catch (error) {
    // A sub-workflow works on its caller's branch, so its own title is never used.
    const isPassedOver = error instanceof NotYetKnown && (error.isHarmless || field === "workspace.title");
    if (!isPassedOver) notes.refuse(place, messageOf(error));
    return undefined;
  }
}
