import type { Environment } from "../core/environment.js";
import { CapabilityError, ConfigurationError } from "../core/errors.js";
import type { ApiType } from "../core/messages.js";
import { limitIn } from "./call-limit.js";
import { type Candidate, candidateOf, endpointOf } from "./candidate.js";
import { capabilitiesOf } from "./catalog.js";
import { askInTurn } from "./fall-back.js";
import type { Capability, Model, ModelChoice, ModelOptions } from "./model.js";
import { checkModelOptions } from "./options.js";
import { ratesFor, windowOf } from "./prices.js";
import { isAtVendor, isSelfHosted, type Route, routeOf } from "./route.js";

export { API_TYPES } from "./providers.js";

/**
 * Chooses a model from options and the environment, or throws `ConfigurationError`. Nothing loads until it is used.
 * AI SDK packages are looked for from `cwd`.
 */
export function resolveModel(options: ModelOptions, env: Environment, cwd?: string): Model {
  checkModelOptions(options);
  const limit = limitIn(env);
  const first = candidateOf(options, env, cwd);
  const fallbacks = options.fallbackModels?.map((entry) => fallbackOf(entry, first, options, env, cwd)) ?? [];
  const candidates = [first, ...fallbacks];
  const position = { current: first };

  function demand(capability: Capability): void {
    const lacking = candidates.find(({ route }) => capabilitiesOf(route.id, route.entry)[capability] === false);
    if (lacking)
      throw new CapabilityError(
        `The model ${lacking.route.id} does not support ${capability}, which this run needs. ` +
          "Choose another, or correct its capabilities in the catalog option.",
      );
  }

  if (options.thinking?.type === "enabled") demand("thinking");
  return {
    get id(): string {
      return position.current.route.id;
    },
    get apiType(): Model["apiType"] {
      return position.current.route.apiType;
    },
    secrets: [...new Set(candidates.flatMap(({ secrets }) => secrets))],
    require: demand,
    async prepare(): Promise<void> {
      await Promise.all(candidates.map(({ load }) => load()));
    },
    async unpriced(): Promise<string[]> {
      const rates = await Promise.all(candidates.map(({ route }) => ratesFor(route)));
      return candidates.filter((_, at) => !rates[at]).map(({ route }) => route.id);
    },
    async contextWindow(): Promise<number | undefined> {
      const stated = options.contextWindow;
      if (stated && position.current === first) return stated;
      // The option was written for the first choice, and cannot make a fallback's window any larger.
      const known = await windowOf(position.current.route);
      return stated && known ? Math.min(stated, known) : (stated ?? known);
    },
    ask: askInTurn(candidates, position, limit, options.maxRetries),
  };
}

/** The API that the first choice is asked on. Needs no key. */
export function apiTypeOf(options: ModelOptions, env: Environment): ApiType | "ai-sdk" {
  return routeOf(options, env).apiType;
}

/** Where the first choice's key would be sent; `undefined` when an AI SDK provider decides that. Needs no key. */
export function originOf(options: ModelOptions, env: Environment): string | undefined {
  const route = routeOf(options, env);
  return route.apiType === "ai-sdk" ? undefined : route.baseURL.origin;
}

/**
 * Throws `ConfigurationError` if `next` names a model that cannot be reached, or one that would be sent a secret
 * which `before` gave for another host.
 */
export function checkModelChange(before: ModelOptions | undefined, next: ModelOptions, env: Environment): void {
  const route = routeOf(next, env);
  const [old, now] = [before, next].map((options) => {
    try {
      return options && candidateOf(options, env);
    } catch {
      // A missing key is for the prompt to report, since the prompt may bring one.
      return undefined;
    }
  });
  if (!old || !now || endpointOf(old.route) === endpointOf(route)) return;
  if (!now.secrets.some((secret) => old.secrets.includes(secret))) return;
  throw new ConfigurationError(
    `${route.id} is served by ${endpointOf(route)}, which must not get the key or headers that were given for ` +
      `${endpointOf(old.route)}. To move between providers, give each key in its own variable, such as ` +
      "ANTHROPIC_API_KEY and OPENAI_API_KEY, or give the prompt its own model, apiKey and headers.",
  );
}

const FIRST_CHOICE_VARIABLES = /^GATEWORK_(MODEL|API_KEY|AUTH_TOKEN|API_TYPE|BASE_URL)$/;

/** A fallback gets the first choice's key and headers only where they would reach the same endpoint. */
function fallbackOf(
  entry: string | ModelChoice,
  first: Candidate,
  options: ModelOptions,
  env: Environment,
  cwd: string | undefined,
): Candidate {
  const { thinking, effort, maxOutputTokens, catalog, fetch, streamIdleTimeoutMs, streamProgressTimeoutMs } = options;
  const shared = { thinking, effort, maxOutputTokens, catalog, streamIdleTimeoutMs, streamProgressTimeoutMs };
  const { route, credential } = first;
  const choice = typeof entry === "string" ? { model: entry } : entry;
  try {
    if (typeof entry === "string" && isGateway(route))
      return candidateOf({ ...options, model: entry, temperature: undefined }, env, cwd);
    const ownEnv = Object.fromEntries(Object.entries(env).filter(([name]) => !FIRST_CHOICE_VARIABLES.test(name)));
    const own = { ...shared, ...choice, fetch: typeof choice.model === "string" ? fetch : undefined };
    const ownRoute = routeOf(own, ownEnv);
    if (endpointOf(ownRoute) !== endpointOf(route) || own.apiKey || own.authToken)
      return candidateOf(own, ownEnv, cwd, "apiKey in a fallback of the form { model, baseURL, apiKey }");
    const key = credential && { [credential.kind]: credential.secret };
    return candidateOf({ headers: options.headers, ...own, ...key }, ownEnv, cwd);
  } catch (cause) {
    if (!(cause instanceof ConfigurationError)) throw cause;
    throw new ConfigurationError(`In fallbackModels: ${cause.message}`, { cause });
  }
}

function isGateway(route: Route): boolean {
  return route.apiType !== "ai-sdk" && route.hasStatedURL && !isAtVendor(route) && !isSelfHosted(route);
}
