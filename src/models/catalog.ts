import type { ApiType } from "../core/messages.js";
import type { CatalogEntry, ModelOptions } from "./model.js";

export type Tier = NonNullable<CatalogEntry["tier"]>;
export const TIERS: readonly Tier[] = ["budget", "standard", "premium"];

/** Facts by model family. The first match wins. */
type Families<Fact> = readonly (readonly [RegExp, Fact])[];

function factOf<Fact>(families: Families<Fact>, id: string): Fact | undefined {
  return families.find(([family]) => family.test(id))?.[1];
}

/** The newest of each line that the price table knows, so that a dollar budget holds. */
export const ALIASES: ReadonlyMap<string, string> = new Map([
  ["sonnet", "claude-sonnet-5-5"],
  ["opus", "claude-opus-5-5"],
  ["haiku", "claude-haiku-5-5"],
]);

export function expandAlias(name: string, catalog: ModelOptions["catalog"] = {}): string {
  const defined = Object.entries(catalog).find(([, entry]) => entry.aliases?.includes(name));
  return defined?.[0] ?? ALIASES.get(name) ?? name;
}

const MAKERS: Families<string> = [
  [/^ft:/, "openai"],
  [/claude|^anthropic\//i, "anthropic"],
  [/gpt-|(^|[^a-z\d])o\d($|-)|codex|^openai\//i, "openai"],
  [/gemini|^gemma-/i, "google"],
  [/deepseek|qwen|qwq|[a-z]stral|mixtral|llama|gemma|grok|kimi|moonshot|glm|\b(yi|phi)-/i, "other"],
];

/** The name of the vendor whose model it is, or `other`, when its id tells. */
export function makerOf(id: string): string | undefined {
  return factOf(MAKERS, id);
}

/** The API that a model is usually served on, when its id tells. */
export function inferApiType(id: string): ApiType | undefined {
  const maker = makerOf(id);
  if (maker === "anthropic") return "anthropic-messages";
  // With a prefix such as `google/`, it is a gateway's name for the model.
  if (/^(models\/)?gemini-/.test(id)) return "gemini";
  if (/gpt-([5-9]|[12]\d)(?!\d)|codex|\bo\d-pro/i.test(id)) return "openai-responses";
  return maker ? "openai-completions" : undefined;
}

/** Models that think get more room, because thinking counts toward the cap. */
const OUTPUT_CAPS: Families<number> = [
  [/claude-3-(haiku|sonnet|opus)|gpt-4o-2024-05-13/, 4096],
  [/claude-3[-.]5/, 8192],
  [/claude-(3|4|[a-z]+-4)/, 32_000],
  [/claude-/, 64_000],
  [/gpt-4o|gpt-5.*-chat/, 16_384],
  [/gpt-4\.1/, 32_768],
  [/gpt-[5-9]|(^|\/)o[34]($|-)/, 64_000],
];

/** The most output to ask of a model in one turn, when its family is known. */
export function outputCap(id: string): number | undefined {
  return factOf(OUTPUT_CAPS, id);
}

const WINDOWS: Families<number> = [
  [/claude-(sonnet-5[-.]6|opus-5[-.]5)/, 1_000_000],
  [/gemini-(2\.5|3|3\.1)-pro(-preview|$)/, 1_048_576],
];

/** Published windows that the price table may lack. */
export function publishedWindow(id: string): number | undefined {
  return factOf(WINDOWS, id);
}

const FAMILY_TIERS: Families<Tier> = [
  [/claude.*haiku|^(gpt-|o\d).*-(luna|mini|nano)|gemini.*-lite/, "budget"],
  [/claude.*(opus|fable)|^gpt-.*-(sol|astra|pro)|gemini.*-pro|deepseek.*-pro/, "premium"],
  [/claude.*sonnet|^gpt-(5[\d.]*$|.*-terra)|(gemini|deepseek).*-flash/, "standard"],
];

export function tierOf(id: string): Tier | undefined {
  return factOf(FAMILY_TIERS, id);
}

type Capabilities = NonNullable<CatalogEntry["capabilities"]>;

const FAMILY_CAPABILITIES: Families<Capabilities> = [
  [/^(claude-(2|instant)|gpt-3\.5-turbo-instruct|text-embedding-)/, { tools: false, images: false, thinking: false }],
  [/^o1-(mini|preview)/, { tools: false, images: false, thinking: true }],
  [/^(chatgpt-4o|gpt-4o.*-search)/, { tools: false, thinking: false }],
  [/^gpt-(3\.5|4($|-0|-32k))/, { tools: true, images: false, thinking: false }],
  [/^(o3-mini|gpt-oss|deepseek-reasoner)/, { tools: true, images: false, thinking: true }],
  [/^deepseek-chat/, { tools: true, images: false }],
  [/^(claude-3-(?!7)|gpt-4|gemini-(1\.5|2\.0))/, { tools: true, images: true, thinking: false }],
  [/^(claude-|gpt-[56]|o[134]($|-)|gemini-(2\.5|[34]))/, { tools: true, images: true, thinking: true }],
];

/** A capability that is left out is not known either way. */
export function capabilitiesOf(id: string, entry: CatalogEntry | undefined): Capabilities {
  return { ...factOf(FAMILY_CAPABILITIES, id.slice(id.lastIndexOf("/") + 1)), ...entry?.capabilities };
}
