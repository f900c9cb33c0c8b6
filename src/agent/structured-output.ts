import { ConfigurationError, messageOf } from "../core/errors.js";
import type { JsonSchema } from "../core/messages.js";
import { isRecord, MAX_JSON_DEPTH, parseJson } from "../core/values.js";
import { type Parser, type Schema, schemaParser } from "../tools/standard-schema.js";
import { schemaProblems } from "../tools/validate-input.js";

export interface OutputFormat<Output = unknown> {
  readonly type: "json_schema";
  /** A JSON Schema, or a Zod schema, which also types the value. */
  readonly schema: Schema<Output> | JsonSchema;
}

/**
 * The schema is given in the prompt and checked here, which works alike on every model and beside tools. The
 * providers' own modes each take only part of JSON Schema.
 */
export interface OutputReader {
  readonly instruction: string;
  read(text: string): Promise<{ value: unknown } | { problems: readonly string[] }>;
}

const MAX_PROBLEMS = 10;
const NO_JSON = `There is no valid JSON in it, or it is broken, cut off or nested over ${MAX_JSON_DEPTH} deep.`;

/** Throws `ConfigurationError` for a schema that cannot be used. */
export async function outputReader(format: OutputFormat | undefined): Promise<OutputReader | undefined> {
  if (!format) return undefined;
  const { jsonSchema, parse } = await parserOf(format.schema);
  const fields = isRecord(jsonSchema.properties) ? jsonSchema.properties : {};
  return {
    instruction: `When you are done, your last reply must be one JSON value that fits this JSON Schema, and nothing else:\n${JSON.stringify(jsonSchema)}`,
    async read(text) {
      const answer = answerIn(text);
      if (answer === undefined) return { problems: [NO_JSON] };
      const { value, problems } = await parse(answer);
      if (problems.length === 0) return { value };
      const inner = unwrapped(answer, fields);
      const second = inner === undefined ? undefined : await parse(inner);
      return second?.problems.length === 0 ? { value: second.value } : { problems: problems.slice(0, MAX_PROBLEMS) };
    },
  };
}

async function parserOf(schema: OutputFormat["schema"]): Promise<Parser<unknown>> {
  if ("~standard" in schema) return schemaParser(schema, "outputFormat.schema");
  await schemaProblems(schema, {}).catch((cause: unknown) => {
    throw new ConfigurationError(`outputFormat.schema is not a usable JSON Schema: ${messageOf(cause)}`, { cause });
  });
  return { jsonSchema: schema, parse: async (value) => ({ value, problems: await schemaProblems(schema, value) }) };
}

/** Unlike a link or a footnote's number. */
function isMeantAsJson(text: string): boolean {
  return /^(\{\s*(["']|\w+\s*:)|\[\s*(["'{[]|[\w.-]+\s*,))/.test(text.trimStart());
}

/**
 * The answer in a reply: the whole of it, else its last fenced block, else the longest JSON in its prose. The search
 * ends at one that is broken, since an earlier draft or an example that happens to fit must not pass for it.
 */
function answerIn(text: string): unknown {
  const whole = parseJson(text.trim());
  if (whole !== undefined) return whole;
  const fenced = [...text.matchAll(/^[ \t]*```([\w-]*)[ \t]*\r?\n(.*?)(?:^[ \t]*```|(?!.))/gms)].reverse();
  for (const [, language = "", body = ""] of fenced) {
    const value = parseJson(body.trim());
    if (value !== undefined) return value;
    if (/^(json|$)/i.test(language) && (language || isMeantAsJson(body))) return longestIn(body);
  }
  return longestIn(text);
}

function longestIn(prose: string): unknown {
  for (const candidate of bracketed(prose).sort((a, b) => b.length - a.length)) {
    const value = parseJson(candidate);
    if (value !== undefined || isMeantAsJson(candidate)) return value;
  }
  return undefined;
}

/** Each outermost run of brackets. The last may never close. */
function bracketed(text: string): string[] {
  const found: string[] = [];
  let [depth, start, isInString] = [0, 0, false];
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (isInString) {
      if (character === "\\") at++;
      else isInString = character !== '"';
    } else if (character === "{" || character === "[") {
      if (depth++ === 0) start = at;
    } else if (depth > 0) {
      isInString = character === '"';
      if ((character === "}" || character === "]") && --depth === 0) found.push(text.slice(start, at + 1));
    }
  }
  return depth > 0 ? [...found, text.slice(start)] : found;
}

/** Models like to put the answer inside `{ "result": … }`. */
function unwrapped(value: unknown, fields: object): unknown {
  const [only, ...others] = isRecord(value) ? Object.entries(value) : [];
  return only && others.length === 0 && only[0] !== "error" && !Object.hasOwn(fields, only[0]) ? only[1] : undefined;
}
