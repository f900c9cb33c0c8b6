import type { OutputUnit, Validator } from "@cfworker/json-schema";
import { ConfigurationError, messageOf } from "../core/errors.js";
import type { JsonSchema, ToolSpec } from "../core/messages.js";
import { suggest } from "../core/suggest.js";
import { headline } from "../core/text.js";
import { isRecord, once } from "../core/values.js";
import { withinTime } from "../core/within-time.js";

const MAX_PROBLEMS = 5;
const TIMEOUT_MS = 5000;
/** With one of these, a short value can take for ever to check. */
const MAY_RUN_AWAY = /"(pattern|format|\$ref)":"|"patternProperties":/;
const INHERITED_NAME = new RegExp(`"(${Object.getOwnPropertyNames(Object.prototype).join("|")})"`);
const TYPES = ["array", "boolean", "integer", "null", "number", "object", "string"];

const library = once(() => import("@cfworker/json-schema"));
const validators = new WeakMap<JsonSchema, Validator["validate"]>();

/** How a JSON value breaks a schema; empty when it does not. Throws when the schema itself cannot be used. */
export async function schemaProblems(schema: JsonSchema, value: unknown): Promise<string[]> {
  await requireUsable(schema);
  return problemsOf(schema, value, "property").catch((error: unknown) => [
    `The value could not be checked: ${headline(messageOf(error), 200)}.`,
  ]);
}

/** The library only notices a fault when a value reaches it, by which time a model has been paid. */
async function requireUsable(schema: JsonSchema): Promise<void> {
  const parts = (await library()).dereference(JSON.parse(JSON.stringify(schema)));
  for (const part of Object.values(parts)) {
    if (typeof part === "boolean") continue;
    if (part.__absolute_ref__ !== undefined && parts[part.__absolute_ref__] === undefined)
      throw new ConfigurationError(`The schema's $ref "${part.$ref}" leads nowhere. Define it under $defs.`);
    const type = [part.type ?? []].flat().find((name) => typeof name === "string" && !TYPES.includes(name));
    if (type) throw new ConfigurationError(`JSON Schema has no type "${type}". ${suggest(type, TYPES)}`);
    try {
      if (typeof part.pattern === "string") RegExp(part.pattern, "u");
    } catch (cause) {
      throw new ConfigurationError(`A pattern in the schema cannot be used. ${messageOf(cause)}.`, { cause });
    }
  }
}

/** What to tell the model when `input` breaks the tool's schema. Never throws: a broken schema is a problem too. */
export async function inputProblems(tool: ToolSpec, input: unknown): Promise<string | undefined> {
  try {
    const problems = await problemsOf(tool.inputSchema, withoutUndefined(input), "argument");
    return problems.length === 0 ? undefined : invalidInput(tool.name, problems);
  } catch (error) {
    return `The input of ${tool.name} could not be checked against its schema: ${headline(messageOf(error), 200)}`;
  }
}

async function problemsOf(schema: JsonSchema, value: unknown, noun: string): Promise<string[]> {
  const validate = validators.get(schema) ?? (await validatorFor(schema));
  if (value === undefined) return ["There is no value."];
  const { valid, errors } = validate(value);
  if (valid) return [];
  const problems = describe(errors, schema, noun);
  return problems.length > 0 ? problems : ["The value does not match the schema."];
}

async function validatorFor(schema: JsonSchema): Promise<Validator["validate"]> {
  const text = JSON.stringify(schema);
  // The library writes into the schema that it is given.
  const validator = new (await library()).Validator(JSON.parse(text), "2020-12", false);
  const [mayRunAway, namesInherited] = [MAY_RUN_AWAY.test(text), INHERITED_NAME.test(text)];
  const validate: Validator["validate"] = (given) => {
    const value = namesInherited ? withoutPrototypes(given) : given;
    return mayRunAway ? withinTime("it", TIMEOUT_MS, () => validator.validate(value)) : validator.validate(value);
  };
  validators.set(schema, validate);
  return validate;
}

/** The library asks with `in`, and so finds a property such as "constructor" in every object. */
function withoutPrototypes(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutPrototypes);
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).map(([key, inner]) => [key, withoutPrototypes(inner)]);
  return Object.setPrototypeOf(Object.fromEntries(entries), null);
}

export function invalidInput(toolName: string, problems: readonly string[]): string {
  const shown = problems.slice(0, MAX_PROBLEMS).map((problem) => `- ${headline(problem, 300)}`);
  if (problems.length > MAX_PROBLEMS) shown.push(`- and ${problems.length - MAX_PROBLEMS} more`);
  return [`Invalid input for ${toolName}:`, ...shown].join("\n");
}

/** A direct caller may pass `{ limit: undefined }`, on which the library throws. */
function withoutUndefined(input: unknown): unknown {
  if (!isRecord(input) || !Object.values(input).includes(undefined)) return input;
  return Object.fromEntries(Object.entries(input).filter(([, value]) => value !== undefined));
}

function describe(errors: readonly OutputUnit[], schema: JsonSchema, noun: string): string[] {
  // The library reports each enclosing schema as well, just before the cause.
  const causes = errors.filter(({ keyword, keywordLocation, instanceLocation }, index) => {
    const next = errors[index + 1];
    if (keyword === "$ref" || keyword === "allOf") return false;
    const hasCauseBelow = next?.instanceLocation.startsWith(`${instanceLocation}/`);
    return !(hasCauseBelow && /(properties|items)$/i.test(keywordLocation) && !/^(min|max|unique)/.test(keyword));
  });
  const known = isRecord(schema.properties) ? Object.keys(schema.properties) : [];
  // A declared property that fails its own schema is reported as undeclared too.
  const failing = new Set(errors.filter(({ keyword }) => keyword !== "false").flatMap(placesAround));
  const problems = causes.flatMap(({ keyword, instanceLocation, error }) => {
    const path = pathOf(instanceLocation);
    const name = path.join(".");
    if (keyword !== "false") return `${name && `${name}: `}${reword(error)}`;
    if (failing.has(instanceLocation)) return [];
    return path.length === 1 ? `Unknown ${noun} "${name}". ${suggest(name, known)}` : `${name}: Not allowed.`;
  });
  return [...new Set(problems)];
}

/** The place of an error, and each place that holds it. */
function placesAround({ instanceLocation }: OutputUnit): string[] {
  return instanceLocation.split("/").map((_, at, steps) => steps.slice(0, at + 1).join("/"));
}

function pathOf(pointer: string): string[] {
  const segments = pointer.split("/").slice(1);
  return segments.map((segment) => decodeURIComponent(segment).replaceAll("~1", "/").replaceAll("~0", "~"));
}

function reword(error: string): string {
  return error
    .replace(/^Instance does not have required property (".*")\.$/, "$1 is required.")
    .replace(/^Instance type "(\w+)" is invalid\. Expected (.*)\.$/, 'Expected $2, not "$1".')
    .replace(/^Instance/, "The value");
}
