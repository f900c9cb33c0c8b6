import { randomUUID } from "node:crypto";
import { checkOptions, oneOf, overlay, type Rules, rule } from "../core/check-options.js";
import { ConfigurationError } from "../core/errors.js";
import type { ApiType, AssistantMessage, Message, ToolSpec } from "../core/messages.js";
import type { Usage } from "../core/spend.js";
import { isRecord } from "../core/values.js";
import { checkMessages } from "./check-messages.js";
import { hasImages } from "./images.js";
import type { Delta, Model, ModelOptions, StopReason } from "./model.js";
import { MODEL_RULES } from "./options.js";
import { API_TYPES, resolveModel } from "./resolve-model.js";

export type ProviderOptions = Omit<ModelOptions, "apiType">;

export type ProviderMessage = Message | { readonly role: "user" | "assistant"; readonly content: string };

export interface CreateMessageParams {
  /** Default: the provider's `model` option. */
  model?: string;
  system?: string;
  messages: readonly ProviderMessage[];
  tools?: readonly ToolSpec[];
  /** The most output. Default: the provider's `maxOutputTokens`, else the catalog's. */
  maxTokens?: number;
  abortSignal?: AbortSignal;
  /** A call that is retried sends its deltas again from the start. */
  onDelta?: (delta: Delta) => void;
}

export interface CreateMessageResponse {
  readonly content: AssistantMessage["content"];
  /** Put it beside `content` in the next call's assistant message, so that signed thinking is replayed. */
  readonly origin: AssistantMessage["origin"];
  readonly stopReason: StopReason;
  readonly usage: Usage;
  /** `null` when the price is unknown. */
  readonly costUsd: number | null;
}

export interface LLMProvider {
  readonly apiType: ApiType;
  /** One reply, with passing faults retried. Rejects with `ConfigurationError`, `ModelError` or the signal's reason. */
  createMessage(params: CreateMessageParams): Promise<CreateMessageResponse>;
}

const isToolSpec = (tool: unknown): boolean =>
  isRecord(tool) && typeof tool.name === "string" && typeof tool.description === "string" && isRecord(tool.inputSchema);

const PARAM_RULES: Rules<CreateMessageParams> = {
  model: rule.text,
  system: rule.string,
  messages: ["an array of one message or more", (value) => Array.isArray(value) && value.length > 0],
  tools: ["an array of { name, description, inputSchema }", (value) => Array.isArray(value) && value.every(isToolSpec)],
  maxTokens: rule.count,
  abortSignal: ["an AbortSignal", (value) => value instanceof AbortSignal],
  onDelta: ["a function", (value) => typeof value === "function"],
};

const madeFrom = new WeakMap<LLMProvider, ModelOptions>();

/** The options behind a provider, if `createProvider` made it. */
export function optionsOfProvider(provider: LLMProvider): ModelOptions | undefined {
  return madeFrom.get(provider);
}

/** Calls a model directly: no loop, no tools run and nothing journalled. */
export function createProvider(apiType: ApiType, options: ProviderOptions = {}): LLMProvider {
  const [expected, isApiType] = oneOf(API_TYPES);
  if (!isApiType(apiType)) throw new ConfigurationError(`The first argument of createProvider must be ${expected}.`);
  const { apiType: _, ...rules } = MODEL_RULES;
  checkOptions<ProviderOptions>("createProvider", options, rules);
  const cacheKey = randomUUID();
  /** Who wrote each block that was handed out, for callers who send back only `content`. */
  const origins = new WeakMap<object, AssistantMessage["origin"]>();
  /** A model remembers what it has learnt of its server, so it is kept while the calls stay alike. */
  let last: { readonly key: string; readonly model: Model } | undefined;

  function modelFor({ model, maxTokens }: CreateMessageParams): Model {
    const key = JSON.stringify([model, maxTokens]);
    if (last?.key !== key) {
      const chosen = overlay<ModelOptions>(options, { apiType, model, maxOutputTokens: maxTokens });
      last = { key, model: resolveModel(chosen, process.env, process.cwd()) };
    }
    return last.model;
  }

  function withOrigin(message: Message): Message {
    if (message.role === "user" || message.origin) return message;
    return { ...message, origin: message.content.map((block) => origins.get(block)).find(Boolean) };
  }

  async function createMessage(params: CreateMessageParams): Promise<CreateMessageResponse> {
    checkOptions("createMessage", params, PARAM_RULES, ["messages"]);
    const { system = "", tools = [], abortSignal: signal = new AbortController().signal, onDelta } = params;
    const messages = checkMessages(params.messages).map(withOrigin);
    const model = modelFor(params);
    if (tools.length > 0) model.require("tools");
    if (messages.some(hasImages)) model.require("images");
    const prefix = { cacheKey, system, tools };
    const { message, stopReason, spend } = await model.ask({ prefix, messages, signal, onDelta });
    for (const block of message.content) origins.set(block, message.origin);
    return { content: message.content, origin: message.origin, stopReason, ...spend };
  }

  const provider = { apiType, createMessage };
  madeFrom.set(provider, { ...options, apiType });
  return provider;
}
