import type { Environment } from "../../src/core/environment.js";
import type { ApiType, Message } from "../../src/core/messages.js";
import { wire as anthropic } from "../../src/models/anthropic/wire.js";
import { candidateOf, targetOf } from "../../src/models/candidate.js";
import { wire as gemini } from "../../src/models/gemini/wire.js";
import type { ModelOptions, Prefix } from "../../src/models/model.js";
import { wire as chat } from "../../src/models/openai-chat/wire.js";
import { wire as responses } from "../../src/models/openai-responses/wire.js";
import { requestBodies } from "../../src/models/request-bodies.js";
import type { WireRoute } from "../../src/models/route.js";
import type { Target, Wire } from "../../src/models/wire.js";

export const WIRES: Record<ApiType, Wire> = {
  "anthropic-messages": anthropic,
  "openai-completions": chat,
  "openai-responses": responses,
  gemini,
};

/** A model for each API. */
export const MODELS: Record<ApiType, string> = {
  "anthropic-messages": "claude-sonnet-4-6",
  "openai-completions": "gpt-4o",
  "openai-responses": "gpt-5.4",
  gemini: "gemini-3.1-pro-preview",
};

export const EVERY_API = Object.keys(WIRES) as ApiType[];

export const prefix: Prefix = {
  cacheKey: "session",
  system: "Be brief.",
  tools: [{ name: "Read", description: "Reads a file.", inputSchema: { type: "object" } }],
};

export function targetOn(apiType: ApiType, rest: Partial<Target> = {}): Target {
  const baseURL = new URL("https://gateway.test");
  return { id: MODELS[apiType], apiType, baseURL, isVendor: false, credential: undefined, ...rest };
}

/** Gives the text of each request in one conversation. */
export function encoderOn(apiType: ApiType, rest: Partial<Target> = {}) {
  const bodyOf = requestBodies(WIRES[apiType], targetOn(apiType, rest));
  return (messages: readonly Message[], of = prefix) => Buffer.concat(bodyOf(of, messages)).toString();
}

export function bodyOn(apiType: ApiType, messages: readonly Message[], rest: Partial<Target> = {}) {
  return JSON.parse(encoderOn(apiType, rest)(messages));
}

/** What a stream of these events comes to. */
export function replyOn(apiType: ApiType, ...events: unknown[]) {
  const reader = WIRES[apiType].reader(undefined);
  for (const event of events) if (reader.read(event) === "done") break;
  return reader.finish();
}

/** The same, as a turn in the history of the API's own model. */
export function turnOn(apiType: ApiType, ...events: unknown[]) {
  const content = replyOn(apiType, ...events)?.content ?? [];
  return { role: "assistant" as const, origin: { apiType, model: MODELS[apiType] }, content };
}

/** What a wire would be given for these options. */
export function resolveTarget(options: ModelOptions, env: Environment): Target {
  const { route, credential } = candidateOf(options, env);
  return targetOf(route as WireRoute, credential, options);
}
