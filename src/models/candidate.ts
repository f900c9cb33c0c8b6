import type { Environment } from "../core/environment.js";
import { ConfigurationError } from "../core/errors.js";
import type { AssistantMessage } from "../core/messages.js";
import type { Usage } from "../core/spend.js";
import { once } from "../core/values.js";
import { outputCap } from "./catalog.js";
import { credentialFor, providerKeysIn, secretsOf } from "./credentials.js";
import type { ModelOptions, ModelRequest } from "./model.js";
import { negotiate } from "./negotiate.js";
import { ratesFor } from "./prices.js";
import { reasoningProblem, temperatureProblem } from "./reasoning.js";
import { type BridgeRoute, isAtVendor, type Route, routeOf, type WireRoute } from "./route.js";
import type { Credential, Target, WireReply } from "./wire.js";

/** Hidden reasoning, or a local server reading a long prompt, can be silent for minutes. */
const DEFAULT_IDLE_TIMEOUT_MS = 300_000;
/** How many idle timeouts a stream may spend sending nothing but keep-alives, by default. */
const PATIENCE_WITH_PINGS = 4;

export interface Answer {
  readonly reply: WireReply;
  readonly origin: NonNullable<AssistantMessage["origin"]>;
}

/** One try at a reply. If it fails after the server has reported usage, it tells `onLoss` and then throws. */
export type Attempt = (request: ModelRequest, onLoss: (usage: Usage) => void) => Promise<Answer>;

/** A model that may be asked: the first choice, or a fallback. */
export interface Candidate {
  readonly route: Route;
  readonly credential: Credential | undefined;
  readonly secrets: readonly string[];
  /** Calls with the same account share a rate limit. It holds the key, so it is never shown. */
  readonly account: string;
  load(): Promise<Attempt>;
}

/** `keyAdvice` says how to give a key, where the usual ways do not apply. */
export function candidateOf(options: ModelOptions, env: Environment, cwd?: string, keyAdvice?: string): Candidate {
  const route = routeOf(options, env);
  const credential = credentialFor(route, options, env, keyAdvice);
  const secrets = [...secretsOf(route, credential, options.headers), ...providerKeysIn(env, route)];
  const idleTimeoutMs = options.streamIdleTimeoutMs ?? DEFAULT_IDLE_TIMEOUT_MS;
  const progressTimeoutMs = options.streamProgressTimeoutMs ?? idleTimeoutMs * PATIENCE_WITH_PINGS;
  const { thinking, effort, headers, fetch } = options;

  async function loadBridge({ source, id, entry }: BridgeRoute): Promise<Attempt> {
    const packageSettings = { cwd: cwd ?? process.cwd(), env, apiKey: credential?.secret, headers, fetch };
    const model =
      typeof source === "string"
        ? await (await import("./ai-sdk/load-provider.js")).loadLanguageModel(source, id, packageSettings)
        : source;
    const ask = (await import("./ai-sdk/bridge.js")).bridgeAsk(model, {
      thinking,
      effort,
      temperature: options.temperature,
      headers,
      secrets,
      maxOutputTokens: options.maxOutputTokens ?? entry?.maxOutputTokens,
      idleTimeoutMs,
      progressTimeoutMs,
    });
    const origin = { apiType: "ai-sdk", model: id };
    return async (request) => ({ reply: await ask(request), origin });
  }

  const account = `${endpointOf(route)} ${credential?.secret}`;
  if (route.apiType === "ai-sdk") return { route, credential, secrets, account, load: once(() => loadBridge(route)) };
  const target = targetOf(route, credential, options);
  const problem = reasoningProblem(target) ?? temperatureProblem(target);
  if (problem) throw new ConfigurationError(problem);
  // The price table loads while the model works on its first reply.
  const onSent = (): void => void ratesFor(route);
  const link = { env, headers, fetch, secrets, idleTimeoutMs, progressTimeoutMs, onSent };
  const load = once(() => negotiate(route, target, link));
  return { route, credential, secrets, account, load };
}

/** Equal for two routes when a key that is meant for one may go to the other. */
export function endpointOf(route: Route): string {
  if (route.apiType !== "ai-sdk") return route.baseURL.origin;
  return typeof route.source === "string" ? `package ${route.source}` : `object ${route.source.provider}`;
}

export function targetOf(route: WireRoute, credential: Credential | undefined, options: ModelOptions): Target {
  const { id, apiType, baseURL, entry } = route;
  return {
    id,
    apiType,
    baseURL,
    isVendor: isAtVendor(route) && route.provider?.apiTypes.includes(apiType) === true,
    credential,
    thinking: options.thinking,
    effort: options.effort,
    temperature: options.temperature,
    maxOutputTokens: options.maxOutputTokens ?? entry?.maxOutputTokens ?? outputCap(id),
  };
}
