import { resolvePlace, type SettledOptions } from "../../agent/setup.js";
import { inferApiType, outputCap } from "../../models/catalog.js";
import { windowOf } from "../../models/prices.js";
import { temperatureProblem } from "../../models/reasoning.js";
import { routeOf } from "../../models/route.js";
import { DEFAULT_MAX_TOKENS } from "../../review/constants.js";
import type { Reviewer } from "../../review/definition.js";
import { BashTool } from "../../tools/bash.js";
import { GlobTool } from "../../tools/glob.js";
import { GrepTool } from "../../tools/grep.js";
import { ReadTool } from "../../tools/read.js";
import { DirectoryTreeTool, FileInfoTool, SymbolsTool } from "../../tools/survey/tools.js";
import { WebFetchTool, WebSearchTool } from "../../tools/web/web-tools.js";
import { builtInOptions } from "../built-in-options.js";
import type { ReviewerInput } from "./request.js";
import { grantsOf, type ReviewerTerms } from "./terms.js";

const DEFAULT_TIMEOUT_MS = 300_000;
const READING = [ReadTool, GlobTool, GrepTool, DirectoryTreeTool, FileInfoTool, SymbolsTool];
const CLAUDE_TIERS: Readonly<Record<string, string>> = { haiku: "budget", sonnet: "standard", opus: "premium" };

/** The agent that carries out a review, and what the reviewer asked for and does not get. */
export function reviewerOptions(
  reviewer: Reviewer,
  input: ReviewerInput,
  operator: SettledOptions,
  terms: ReviewerTerms,
): { options: SettledOptions; warnings: string[]; contextBudget?: number } {
  const grants = grantsOf(terms, resolvePlace(operator).env);
  const has = (tool: Reviewer["tools"][number]): boolean => reviewer.tools.includes(tool) && grants.includes(tool);
  const named = terms.modelOverride ?? input.model;
  const model = named === undefined ? defaultModel(reviewer, operator) : spelt(named);
  const base = builtInOptions("builtin", { model }, operator);
  const { id, apiType } = routeOf(base, resolvePlace(base).env);
  const { temperature } = reviewer.defaults;
  const wire = apiType === "ai-sdk" ? inferApiType(id) : apiType;
  // A definition is written for any model, so one that would refuse its temperature does without.
  const refusal = wire && temperatureProblem({ id, apiType: wire, temperature, thinking: base.thinking });
  const options: SettledOptions = {
    ...base,
    // The prompt is what its hash pins, so nothing is added to it.
    ...{ systemPrompt: reviewer.prompt, appendSystemPrompt: undefined, autonomyMode: undefined, memory: undefined },
    additionalDirectories: undefined,
    temperature: base.temperature ?? (refusal ? undefined : temperature),
    tools: [...READING, ...(has("bash") ? [BashTool] : []), ...(has("web") ? [WebFetchTool, WebSearchTool] : [])],
    toolLimits: [...(base.toolLimits ?? []), { isReadOnly: !has("bash") }],
    ...(!has("mcp") && { mcpServers: undefined, mcpServersFromSettings: undefined }),
    maxOutputTokens:
      input.max_tokens ??
      base.maxOutputTokens ??
      Math.min(reviewer.defaults.maxTokens ?? DEFAULT_MAX_TOKENS, outputCap(id) ?? Number.POSITIVE_INFINITY),
    maxDurationMs: input.timeout_ms ?? reviewer.defaults.timeoutMs ?? DEFAULT_TIMEOUT_MS,
  };
  const warnings = reviewer.tools
    .filter((tool) => !has(tool))
    .map(
      (tool) =>
        `${reviewer.name} asks for ${tool}, and works without it. To allow it, name it in allowedTools or GATEWORK_ALLOWED_TOOLS.`,
    );
  if (refusal) warnings.push(`${reviewer.name} asks for a temperature, and works without it: ${refusal}`);
  return { options, warnings, contextBudget: terms.contextBudget };
}

export async function windowWithin(budget: number | undefined, options: SettledOptions): Promise<number | undefined> {
  if (budget === undefined) return options.contextWindow;
  const window = options.contextWindow ?? (await windowOf(routeOf(options, resolvePlace(options).env)));
  return Math.min(budget, window ?? budget);
}

/** The operator's model outranks a definition's. Where the operator is not with Anthropic, `haiku` means its like. */
function defaultModel({ defaults: { model } }: Reviewer, operator: SettledOptions): string | undefined {
  const { env } = resolvePlace(operator);
  if (model === undefined || operator.model !== undefined || env.GATEWORK_MODEL?.trim()) return undefined;
  const tier = Object.hasOwn(CLAUDE_TIERS, model) ? CLAUDE_TIERS[model] : undefined;
  return tier && routeOf(operator, env).apiType !== "anthropic-messages" ? tier : spelt(model);
}

/** Definitions write `provider:id`, and have a fourth tier. */
function spelt(model: string): string {
  return model === "reasoning"
    ? "premium"
    : model.replace(/^(anthropic|openai|google|gemini|groq|deepseek|ollama|openrouter|mistral|xai):/, "$1/");
}
