import { ConfigurationError } from "../core/errors.js";
import { suggest } from "../core/suggest.js";
import { headline } from "../core/text.js";
import { isRecord, ownValue, parseJson } from "../core/values.js";
import { flawIn } from "./plain-json.js";

const FITS = {
  string: (value: unknown): boolean => typeof value === "string",
  boolean: (value: unknown): boolean => typeof value === "boolean",
  integer: Number.isSafeInteger,
  number: Number.isFinite,
  array: Array.isArray,
  object: isRecord,
} as const;

export type InputType = keyof typeof FITS;
export const INPUT_TYPES = Object.keys(FITS) as [InputType, ...InputType[]];

export interface InputSpec {
  readonly type: InputType;
  readonly required: boolean;
  readonly default?: unknown;
}

export function fitsType(type: InputType, value: unknown): boolean {
  return FITS[type](value);
}

/** The given inputs, checked and with defaults. Text is read as JSON where the input is not a string, as on a command line. */
export function resolveInputs(
  workflowName: string,
  specs: Readonly<Record<string, InputSpec>>,
  given: Readonly<Record<string, unknown>>,
  later: ReadonlySet<string> = new Set(),
): Record<string, unknown> {
  for (const name of [...Object.keys(given), ...later]) {
    if (!Object.hasOwn(specs, name)) {
      throw new ConfigurationError(
        `The workflow "${workflowName}" has no input "${name}". ${suggest(name, Object.keys(specs))}`,
      );
    }
  }
  const inputs = Object.entries(specs).flatMap(([name, { type, required, default: fallback }]) => {
    if (later.has(name)) return [];
    const raw = ownValue(given, name) ?? fallback;
    if (raw === undefined && !required) return [];
    if (raw === undefined) {
      throw new ConfigurationError(
        `The workflow "${workflowName}" needs the input "${name}". Give it with --input ${name}=VALUE, or in a step's "with".`,
      );
    }
    const value = typeof raw === "string" && type !== "string" ? parseJson(raw) : raw;
    const flaw = flawIn(value);
    if (flaw) throw new ConfigurationError(`The input "${name}" ${flaw.message}`);
    if (!fitsType(type, value)) {
      const shown = headline(JSON.stringify(raw), 200);
      throw new ConfigurationError(`The input "${name}" must be of type ${type}, but it is ${shown}.`);
    }
    return [[name, value]];
  });
  return Object.fromEntries(inputs);
}
