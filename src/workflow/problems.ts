import type * as z from "zod";
import { nearest, suggest } from "../core/suggest.js";
import { headline } from "../core/text.js";
import { isRecord } from "../core/values.js";

/** Keys and indexes that lead from the top of a definition to one place in it. */
export type Place = readonly PropertyKey[];

export interface Problem {
  readonly place: Place;
  readonly message: string;
}

const MAPPING = "a mapping of keys to values";

const NOUNS: Readonly<Record<string, string>> = {
  string: "text",
  int: "a whole number",
  number: "a number",
  boolean: "true or false",
  array: "a list",
  object: MAPPING,
  record: MAPPING,
};

/** Parses `value`, which stands at `place`. Each fault goes to `refuse`, worded for the author. */
export function parseAt<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  place: Place,
  refuse: (place: Place, message: string) => void,
): z.output<Schema> | undefined {
  const parsed = schema.safeParse(value, { error: defaultWording });
  if (parsed.success) return parsed.data;
  const meant = new Set<string>();
  for (const issue of parsed.error.issues) {
    if (issue.code !== "unrecognized_keys") continue;
    const known = keysAt(schema, issue.path);
    for (const key of issue.keys) {
      meant.add([...issue.path, nearest(key, known)].join("."));
      refuse([...place, ...issue.path, key], `unknown key "${key}". ${suggest(key, known)}`);
    }
  }
  for (const issue of parsed.error.issues) {
    // A misspelt key is one fault, not an unknown key and a missing one.
    if (issue.code === "unrecognized_keys" || meant.has(issue.path.join("."))) continue;
    const at = [...place, ...issue.path];
    let message = issue.code === "invalid_key" ? (issue.issues[0]?.message ?? issue.message) : issue.message;
    const isNoMapping = issue.code === "invalid_type" && message.endsWith(MAPPING);
    const keys = isNoMapping ? keysAt(schema, issue.path) : [];
    if (keys.length > 0) message += `. Its keys are: ${keys.join(", ")}`;
    const key = at.findLast((part) => typeof part === "string");
    refuse(at, `${key === undefined ? "the file" : `"${key}"`} ${message}${/[.?]$/.test(message) ? "" : "."}`);
  }
  return undefined;
}

/** For a value that is yet to be checked. `String` would throw for a mapping with the key "toString". */
export function textIn(value: unknown): string {
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

function defaultWording(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "invalid_value")
    return `cannot be ${headline(String(JSON.stringify(issue.input)), 100)}. ${suggest(textIn(issue.input), issue.values.map(String))}`;
  if (issue.code !== "invalid_type") return undefined;
  if (issue.input === undefined) return "is missing";
  const wanted = `must be ${NOUNS[issue.expected] ?? issue.expected}`;
  if (issue.input === null)
    return `${wanted}, but it is empty${issue.expected === "object" ? ". Write {} for the defaults" : ""}`;
  return issue.expected === "string" && typeof issue.input !== "object" ? `${wanted}. Put quotes round it` : wanted;
}

/** The keys that the schema allows at a path. */
function keysAt(schema: z.core.$ZodType, path: Place): string[] {
  const def: Readonly<Record<string, unknown>> = { ...schema._zod.def };
  const descend = (inner: unknown, rest: Place): string[] => (inner ? keysAt(inner as z.core.$ZodType, rest) : []);
  const [key, ...rest] = path;
  if (isRecord(def.shape)) return key === undefined ? Object.keys(def.shape) : descend(def.shape[String(key)], rest);
  const member = def.element ?? def.valueType;
  return member ? descend(member, rest) : descend(def.innerType ?? def.out, path);
}
