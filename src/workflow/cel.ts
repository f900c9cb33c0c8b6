import { Environment as Cel, type ParseResult } from "@marcbachmann/cel-js";
import { messageOf } from "../core/errors.js";
import { clip } from "../core/text.js";
import { isRecord } from "../core/values.js";
import { withinTime } from "../core/within-time.js";

const MAX_LENGTH = 100_000;
const TIMEOUT_MS = 5000;
/** Without these, the time that an expression takes follows from the size of its values. */
const MAY_RUN_AWAY = /\b(matches|map|filter|all|exists|exists_one|bind)\b/;

// CEL reads a hyphen as a minus, and `has()` takes no brackets, so hyphenated names are respelt.
const DASH = "_0x2d_";
export const respell = (name: string): string => name.replaceAll("-", DASH);

/** Evaluates an expression, given CEL values by name, and gives plain JSON. */
export type Program = (variables: Record<string, unknown>) => unknown;

export function programOf(cel: Cel, source: string): Program {
  const parsed: ParseResult = cel.parse(source);
  const program: Program = (variables) => toJson(parsed(variables));
  return MAY_RUN_AWAY.test(source) ? (variables) => withinTime("it", TIMEOUT_MS, () => program(variables)) : program;
}

export function celEnvironment(): Cel {
  const cel = new Cel({ homogeneousAggregateLiterals: false, enableOptionalTypes: true });
  // JSON does not tell 1 from 1.0, so arithmetic must not depend on which of them a number came as.
  const operators: Record<string, (a: number, b: number) => number> = {
    "+": (a, b) => a + b,
    "-": (a, b) => a - b,
    "*": (a, b) => a * b,
    "/": (a, b) => a / b,
  };
  for (const [sign, apply] of Object.entries(operators)) {
    for (const pair of [`int ${sign} double`, `double ${sign} int`]) {
      cel.registerOperator(`${pair}: double`, (a: number | bigint, b: number | bigint) => apply(Number(a), Number(b)));
    }
  }
  return cel;
}

/** Words whatever `work` throws for the expression's author. */
export function explained<T>(source: string, work: () => T): T {
  try {
    if (source.length > MAX_LENGTH) throw new Error("an expression may be 100,000 characters at most. Split it up");
    return work();
  } catch (cause) {
    const said = isRecord(cause) && typeof cause.summary === "string" ? cause.summary : messageOf(cause);
    const reason = /took over|call stack/.test(said)
      ? `${said.replace(/.*call stack.*/, "it is nested too deeply")}. Simplify it, or do the work in a run step`
      : said;
    throw new Error(`in "${clip(source, 1000)}": ${clip(reason.replaceAll(DASH, "-"), 1000)}`, { cause });
  }
}

export function toCel(value: unknown): unknown {
  if (typeof value === "number") return Number.isSafeInteger(value) ? BigInt(value) : value;
  if (Array.isArray(value)) return value.map(toCel);
  // A Map, so that a key such as "constructor" is only a key.
  return isRecord(value) ? new Map(Object.entries(value).map(([key, entry]) => [key, toCel(entry)])) : value;
}

function toJson(value: unknown): unknown {
  if (typeof value === "bigint") {
    if (Number.isSafeInteger(Number(value))) return Number(value);
    throw new Error(`the result ${value} is too large for a JSON number. Convert it with string()`);
  }
  if (typeof value === "number" && !Number.isFinite(value)) throw new Error(`the result is ${value}`);
  if (Array.isArray(value)) return value.map(toJson);
  if (value instanceof Date) return value.toISOString();
  if (!isRecord(value)) return value;
  const isPlain = [Object.prototype, null].includes(Object.getPrototypeOf(value));
  if (!isPlain && !(value instanceof Map))
    throw new Error("the result is not JSON. Convert it, with string() or orValue()");
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  return Object.fromEntries(entries.map(([key, entry]) => [String(key), toJson(entry)]));
}
