import { checkOptions, oneOf, type Rule, type Rules, rule } from "../core/check-options.js";
import { ConfigurationError } from "../core/errors.js";
import { shapeOf } from "../core/shape-rules.js";
import { isRecord } from "../core/values.js";
import { TIERS } from "./catalog.js";
import type { Capability, CatalogEntry, ModelChoice, ModelOptions } from "./model.js";
import { EFFORTS } from "./model.js";
import { API_TYPES } from "./providers.js";

/** These describe the connection and the body, which are ours to describe. */
const RESERVED_HEADER = /^(content-length|content-encoding|transfer-encoding|accept-encoding|connection)$/i;

function areHeaders(value: unknown): boolean {
  if (!isRecord(value) || Symbol.iterator in value) return false;
  for (const [name, text] of Object.entries(value)) {
    // Such a name may be a whole header line, key and all, so it is not quoted.
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name))
      throw new ConfigurationError("A name in the headers option is blank, or has a space, a colon or the like.");
    if (RESERVED_HEADER.test(name)) throw new ConfigurationError(`The header "${name}" cannot be set. Leave it out.`);
    if (typeof text !== "string" || /[^\t -~]/.test(text))
      throw new ConfigurationError(`The value of the header "${name}" must be one line of ASCII text.`);
  }
  return true;
}

const CHOICE_RULES: Rules<ModelChoice> = {
  model: [
    "a string or an AI SDK language model",
    (value) =>
      typeof value === "string" ||
      (isRecord(value) && typeof value.doStream === "function" && typeof value.modelId === "string"),
  ],
  apiType: oneOf(API_TYPES),
  apiKey: rule.string,
  authToken: rule.string,
  baseURL: rule.string,
  headers: ["a plain object of header names and values", areHeaders],
};

const dollars: Rule = ["a number from 0 up", (value) => Number.isFinite(value) && (value as number) >= 0];

const CAPABILITIES_RULE = shapeOf<Record<Capability, boolean>>(
  { tools: rule.boolean, images: rule.boolean, thinking: rule.boolean },
  [],
  "a catalog entry's capabilities",
);

const PRICE_RULE = shapeOf<NonNullable<CatalogEntry["price"]>>(
  { input: dollars, output: dollars, cacheRead: dollars, cacheWrite: dollars },
  ["input", "output"],
  "a catalog entry's price",
);

const [, isEntry] = shapeOf<CatalogEntry>(
  {
    aliases: rule.strings,
    tier: oneOf(TIERS),
    contextWindow: rule.count,
    maxOutputTokens: rule.count,
    capabilities: CAPABILITIES_RULE,
    price: PRICE_RULE,
  },
  [],
  "a catalog entry",
);

const [, isChoice] = shapeOf<ModelChoice>(CHOICE_RULES, ["model"], "a fallback model");
const [, isText] = rule.text;

const [, isThinking] = shapeOf<{ type: string; budgetTokens?: number }>(
  { type: oneOf(["adaptive", "enabled", "disabled"]), budgetTokens: rule.count },
  ["type"],
  "thinking",
);

export const MODEL_RULES: Rules<ModelOptions> = {
  ...CHOICE_RULES,
  fallbackModels: [
    "an array of model names, or of objects such as { model, baseURL, apiKey }",
    (value) => Array.isArray(value) && Array.from(value).every((entry) => isText(entry) || isChoice(entry)),
  ],
  thinking: [
    '{ type: "adaptive" }, { type: "disabled" } or { type: "enabled", budgetTokens }',
    (value) => isRecord(value) && isThinking(value) && (value.type === "enabled" || value.budgetTokens === undefined),
  ],
  effort: oneOf(EFFORTS),
  temperature: ["a number from 0 to 2", (value) => typeof value === "number" && value >= 0 && value <= 2],
  maxOutputTokens: rule.count,
  contextWindow: rule.count,
  catalog: ["an object of entries by model id", (value) => isRecord(value) && Object.values(value).every(isEntry)],
  fetch: ["a function", (value) => typeof value === "function"],
  maxRetries: [
    "a whole number from 0 to 20",
    (value) => Number.isInteger(value) && (value as number) >= 0 && (value as number) <= 20,
  ],
  streamIdleTimeoutMs: rule.milliseconds,
  streamProgressTimeoutMs: rule.milliseconds,
};

/** Other options are let through, so that an agent's can be given whole. */
export function checkModelOptions(options: ModelOptions): void {
  if (!isRecord(options)) throw new ConfigurationError('Give the model in an object, such as { model: "sonnet" }.');
  const own = Object.keys(MODEL_RULES).map((name) => [name, options[name]]);
  checkOptions("the model", Object.fromEntries(own), MODEL_RULES);
}
