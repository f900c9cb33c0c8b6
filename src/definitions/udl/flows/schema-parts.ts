import * as z from "zod";
import { MAX_TIMER_MS, parseDuration } from "../../../core/duration.js";
import { nearest } from "../../../core/suggest.js";
import { isRecord, ownValue } from "../../../core/values.js";
import { AGGREGATIONS, GATE_AGGREGATES } from "../../../review/flows/flow.js";
import type { Place } from "../../../workflow/problems.js";
import { score, textSchema } from "../common.js";
import type { Report } from "../report.js";

/** Fields of the format that are not supported, each with a sentence for the author. */
interface Unsupported {
  /** Those that it would be unsafe to pass over. */
  readonly refused?: Readonly<Record<string, string>>;
  readonly warned?: Readonly<Record<string, string>>;
}

const unsupported = new WeakMap<object, Unsupported>();

/** A mapping whose other keys `reportOtherKeys` tells the author of. */
export function fields<Shape extends z.ZodRawShape>(shape: Shape, others: Unsupported = {}): z.ZodObject<Shape> {
  const schema = z.object({ description: z.unknown().optional(), ...shape }) as z.ZodType as z.ZodObject<Shape>;
  unsupported.set(schema, others);
  return schema;
}

/** A slip for a known key is refused, since a gate or a dependency that is dropped lets work through. */
export function reportOtherKeys(schema: z.core.$ZodType, value: unknown, place: Place, report: Report): void {
  const { shape, element, innerType, out } = schema._zod.def as {
    shape?: Record<string, z.core.$ZodType>;
  } & Partial<Record<"element" | "innerType" | "out", z.core.$ZodType>>;
  const wrapped = innerType ?? out;
  if (wrapped) reportOtherKeys(wrapped, value, place, report);
  if (element && Array.isArray(value))
    for (const [index, item] of value.entries()) reportOtherKeys(element, item, [...place, index], report);
  const others = unsupported.get(schema);
  if (!shape || !others || !isRecord(value)) return;
  const refused: Record<string, string> = { approval: "Use a workflow with an approval step.", ...others.refused };
  for (const [key, entry] of Object.entries(value)) {
    const at = [...place, key];
    const [inner, refusal, warning] = [ownValue(shape, key), ownValue(refused, key), ownValue(others.warned, key)];
    if (inner) reportOtherKeys(inner, entry, at, report);
    else if (refusal)
      report.refuse(at, `"${key}" is not supported, and it is not safe to go on without it. ${refusal}`);
    else if (warning) report.unsupported(at, warning);
    else {
      const meant = nearest(key, [...Object.keys(shape), ...Object.keys(refused)]);
      if (meant) report.refuse(at, `unknown key "${key}". Did you mean "${meant}"?`);
      else report.warn(at, `unknown key "${key}" is ignored.`);
    }
  }
}

export const id = z
  .string()
  .regex(/^[A-Za-z0-9][\w-]{0,59}$/, "must be a name of letters, digits, _ and -, 60 at most");
export const ref = z.string().regex(/^[a-z0-9]+(-[a-z0-9]+)*(@[^\s/][^/]*)?$/, "must be a name, or name@version");
export const expression = z.union([textSchema, z.boolean().transform(String)], "must be an expression in quotes");

const MAX_ENTRIES = 250;
export const nonEmpty = <Item extends z.ZodType>(item: Item): z.ZodArray<Item> =>
  z.array(item).min(1, "is empty").max(MAX_ENTRIES, `may be ${MAX_ENTRIES} at most. Split the definition up`);

const NOT_A_TIME = "must be a number of milliseconds, or a duration such as 90s";
export const milliseconds = z.preprocess(
  (value) => (typeof value === "string" ? (parseDuration(value) ?? value) : value),
  z.int(NOT_A_TIME).min(1, NOT_A_TIME).max(MAX_TIMER_MS, "must be under 24 days"),
);

const weights = z.record(z.string(), z.number().min(0, "must be 0 or more")).default({});

export const aggregationShape = (
  method: (typeof AGGREGATIONS)[number],
): { method: z.ZodDefault<z.ZodEnum<{ [Key in (typeof AGGREGATIONS)[number]]: Key }>>; weights: typeof weights } => ({
  method: z.enum(AGGREGATIONS).default(method),
  weights,
});

export const gateShape = { threshold: score.optional(), aggregate: z.enum(GATE_AGGREGATES).default("min"), weights };

/** Refuses a weight for something that is not there, which would leave the real one at 1. */
export function checkWeights(
  method: string,
  given: Readonly<Record<string, number>>,
  refs: readonly string[],
  place: Place,
  report: Report,
): void {
  const names = refs.map((each) => each.replace(/@.*/, ""));
  for (const name of Object.keys(given).filter((key) => !names.includes(key)))
    report.refuse([...place, "weights", name], `"${name}" has a weight, but is not among: ${names.join(", ")}.`);
  if (Object.keys(given).length > 0 && method !== "weighted_average")
    report.unsupported([...place, "weights"], 'Only "weighted_average" reads them.');
}
