import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { AGENT_RULES } from "../../agent/options.js";
import { resolvePlace } from "../../agent/setup.js";
import { checkOptions, oneOf, overlay, type Rule, type Rules, rule } from "../../core/check-options.js";
import type { Environment } from "../../core/environment.js";
import { ConfigurationError } from "../../core/errors.js";
import { type ServerChoice, serverAccess } from "../../core/server-call.js";
import { shapeOf } from "../../core/shape-rules.js";
import { isRecord } from "../../core/values.js";
import { PROVIDERS } from "../../models/providers.js";
import { GRANTS_RULE } from "../../steps/reviewer/terms.js";
import { existingFolder } from "../../workspace/folder.js";
import type { RunOptions } from "../runs/options.js";

/** The options of a run that mean something for a review. */
const SHARED = [
  ...([
    "model",
    "apiType",
    "apiKey",
    "authToken",
    "baseURL",
    "headers",
    "fallbackModels",
    "thinking",
    "effort",
    "temperature",
  ] as const),
  ...([
    "maxOutputTokens",
    "contextWindow",
    "catalog",
    "fetch",
    "maxRetries",
    "streamIdleTimeoutMs",
    "streamProgressTimeoutMs",
  ] as const),
  ...([
    "cwd",
    "env",
    "store",
    "runtimeNamespace",
    "settingSources",
    "trustProjectSettings",
    "abortController",
  ] as const),
  ...([
    "maxBudgetUsd",
    "maxBudgetTokens",
    "sandbox",
    "hooks",
    "canUseTool",
    "mcpServers",
    "webFetch",
    "webSearch",
  ] as const),
];

export interface AiConfig {
  /** Keys by provider, in place of their variables. */
  providers?: Readonly<Record<string, { apiKey?: string }>>;
  /** Whose standard model is used when none is named. */
  defaultProvider?: "anthropic" | "openai" | "google";
  /** Outranks every other choice of model. */
  modelOverride?: string;
  /** Any installed `@ai-sdk/*` package works. Naming one here has it checked at once. */
  additionalProviders?: readonly string[];
}

interface OwnConfig extends ServerChoice {
  ai?: AiConfig;
  /** A folder of definitions that comes before all others. Default: `GATEWORK_LOCAL_DEFINITIONS`. */
  localDefinitions?: string;
  /** Git repositories and HTTP indexes of definitions. */
  registries?: readonly string[];
  /** One more of those. */
  registryUrl?: string;
  /** Where links to the server's pages start, if people reach it by another address. Default: `GATEWORK_DASHBOARD_URL`, else `serverUrl`. */
  dashboardUrl?: string;
  /** Which of `bash`, `web` and `mcp` a reviewer gets if it asks. Default: `GATEWORK_ALLOWED_TOOLS`, else all but `bash`. */
  allowedTools?: readonly string[];
  /** Default: `GATEWORK_TRACKING_ENABLED`, else true. */
  trackingEnabled?: boolean;
  /** Default: `GATEWORK_PROJECT`, else a name for the target's repository. */
  defaultProject?: string;
  /** For each reviewer, in milliseconds. Default: its definition's, else 5 minutes. */
  timeout?: number;
  defaultThinkingBudget?: number;
  /** The context that a reviewer may fill, in tokens. */
  contextBudget?: number;
  /** A call waits while this process has so many in flight. Default: `GATEWORK_MAX_CONCURRENCY`, else 256. */
  maxConcurrency?: number;
  /** Writes each run's events to stderr. Default: `GATEWORK_DEBUG`. */
  debug?: boolean;
}

/** A budget is for each call of the client. */
export interface ClientConfig extends OwnConfig, Pick<RunOptions, (typeof SHARED)[number]> {}

const [, isProvider] = shapeOf<{ apiKey?: string }>({ apiKey: rule.string }, [], "a provider");

const DASHBOARD_RULE: Rule = [
  'an http or https address with no "?" or "#"',
  (value) => /^https?:\/\/[^\s?#]+$/.test(String(value)),
];

const OWN_RULES: Rules<OwnConfig> = {
  ai: shapeOf<AiConfig>(
    {
      providers: [
        "an object of { apiKey } by provider",
        (value) => isRecord(value) && Object.values(value).every(isProvider),
      ],
      defaultProvider: oneOf(["anthropic", "openai", "google"]),
      modelOverride: rule.text,
      additionalProviders: rule.strings,
    },
    [],
    "ai",
  ),
  localDefinitions: rule.text,
  registries: rule.strings,
  registryUrl: rule.text,
  serverUrl: rule.string,
  serverToken: rule.string,
  dashboardUrl: DASHBOARD_RULE,
  allowedTools: GRANTS_RULE,
  trackingEnabled: rule.boolean,
  defaultProject: rule.text,
  timeout: rule.milliseconds,
  defaultThinkingBudget: rule.count,
  contextBudget: rule.count,
  maxConcurrency: rule.count,
  debug: rule.boolean,
};

export interface SettledConfig {
  readonly run: RunOptions & { readonly cwd: string };
  readonly isTracking: boolean;
  readonly hasServer: boolean;
  readonly dashboardUrl: string | undefined;
  readonly project: string | undefined;
  readonly timeoutMs: number | undefined;
  readonly isDebugging: boolean;
}

export function settleConfig(config: ClientConfig): SettledConfig {
  const rules = { ...Object.fromEntries(SHARED.map((name) => [name, AGENT_RULES[name]])), ...OWN_RULES };
  if (isRecord(config) && config.submissionUrl !== undefined)
    throw new ConfigurationError(
      'There is no option "submissionUrl". Give the address of a `gatework serve` as serverUrl, and its token as serverToken.',
    );
  checkOptions("createClient()", config, rules);
  // In the client that this one stands in for, apiKey is the platform's. Here it would go to a model's provider.
  if (config.apiKey?.trim().startsWith("ulr_"))
    throw new ConfigurationError(
      "apiKey is the model's key, and this is a UluOps key, which Gatework has no use for. Leave it out.",
    );
  const {
    ai = {},
    allowedTools,
    localDefinitions,
    registries,
    registryUrl,
    defaultThinkingBudget: budgetTokens,
  } = config;
  const cwd = existingFolder(config.cwd ?? ".");
  for (const name of ai.additionalProviders ?? []) requireProvider(name, cwd);

  const keys = Object.entries(ai.providers ?? {}).flatMap(([name, { apiKey }]) =>
    apiKey ? [[keyVariableOf(name), apiKey]] : [],
  );
  const limit = config.maxConcurrency === undefined ? {} : { GATEWORK_MAX_CONCURRENCY: String(config.maxConcurrency) };
  // As a variable, the token is kept from journals and child processes like any key.
  const chosen = overlay({}, { GATEWORK_SERVER_URL: config.serverUrl, GATEWORK_SERVER_TOKEN: config.serverToken });
  const given = { ...config.env, ...Object.fromEntries(keys), ...limit, ...chosen };
  const { env } = resolvePlace({ env: given });
  const hasServer = serverAccess(config, env) !== undefined;
  const idle = (["dashboardUrl", "serverToken"] as const).find((name) => config[name]);
  if (idle && !hasServer)
    throw new ConfigurationError(`${idle} is for a server, and there is none. Give serverUrl too.`);
  const standard =
    env.GATEWORK_MODEL?.trim() || (ai.defaultProvider ?? "anthropic") === "anthropic"
      ? undefined
      : `${ai.defaultProvider}/standard`;
  return {
    run: {
      ...Object.fromEntries(SHARED.map((name) => [name, config[name]])),
      cwd,
      env: given,
      model: config.model ?? standard,
      thinking: config.thinking ?? (budgetTokens === undefined ? undefined : { type: "enabled", budgetTokens }),
      reviewers: {
        allowedTools,
        modelOverride: ai.modelOverride,
        contextBudget: config.contextBudget,
        localDefinitions: localDefinitions && resolve(cwd, localDefinitions),
        registries: registryUrl ? [...(registries ?? []), registryUrl] : registries,
      },
    },
    isTracking: config.trackingEnabled ?? isOn("GATEWORK_TRACKING_ENABLED", env.GATEWORK_TRACKING_ENABLED),
    hasServer,
    dashboardUrl: config.dashboardUrl ?? (hasServer ? dashboardIn(env) : undefined),
    project: config.defaultProject ?? (env.GATEWORK_PROJECT?.trim() || undefined),
    timeoutMs: config.timeout,
    isDebugging: config.debug ?? /^(1|true)$/i.test(env.GATEWORK_DEBUG ?? ""),
  };
}

export function dashboardIn(env: Environment): string | undefined {
  const [url, [expected, isValid]] = [env.GATEWORK_DASHBOARD_URL?.trim() || undefined, DASHBOARD_RULE];
  if (url === undefined || isValid(url)) return url;
  throw new ConfigurationError(`GATEWORK_DASHBOARD_URL must be ${expected}.`);
}

function isOn(variable: string, value = ""): boolean {
  if (/^(|1|true|yes|on|0|false|no|off)$/i.test(value.trim())) return !/^(0|false|no|off)$/i.test(value.trim());
  throw new ConfigurationError(`${variable} must be true or false.`);
}

const presetOf = (name: string): (typeof PROVIDERS)[number] | undefined =>
  PROVIDERS.find((provider) => provider.name === name || provider.otherName === name);

function keyVariableOf(name: string): string {
  return presetOf(name)?.keyVariables[0] ?? `${name.toUpperCase().replaceAll("-", "_")}_API_KEY`;
}

function requireProvider(name: string, cwd: string): void {
  try {
    if (!presetOf(name)) createRequire(join(cwd, "_")).resolve(`@ai-sdk/${name}/package.json`);
  } catch (cause) {
    throw new ConfigurationError(`The provider "${name}" is not installed. Run: npm install @ai-sdk/${name}`, {
      cause,
    });
  }
}
