import type { Environment } from "../core/environment.js";
import { originOf } from "../models/resolve-model.js";
import { isMemoryWithin } from "./memory/options.js";
import type { AgentOptions } from "./options.js";
import type { PermissionMode } from "./permissions.js";
import { DEFAULT_DEPTH } from "./subagents/definitions.js";
import { getToolsetTools } from "./toolbox/toolsets.js";

/** Whether a project's value is safe, given what the operator's own options and settings come to. */
type Test<Name extends keyof AgentOptions> = (
  value: NonNullable<AgentOptions[Name]>,
  operator: AgentOptions,
  env: Environment,
) => boolean;

const always = (): boolean => true;
const never = (): boolean => false;
const noMoreThan =
  (name: "maxTurns" | "maxBudgetUsd" | "maxBudgetTokens" | "maxDurationMs") =>
  (value: number, operator: AgentOptions): boolean =>
    value <= (operator[name] ?? Number.POSITIVE_INFINITY);
/** An agent has these only if they are named, so naming one widens it. */
const ON_REQUEST = ["automation", ...getToolsetTools(["automation"])];
const ifAllToolsAreAllowed = (names: readonly string[], operator: AgentOptions): boolean =>
  !operator.toolsets && !operator.allowedTools && !names.some((name) => ON_REQUEST.includes(name));

/** Every option that a settings file may hold, and when a project that is not trusted may set it. */
const SAFE_FROM_PROJECT = {
  model: (model, operator, env) => {
    const fullEnv = { ...env, ...operator.env };
    const origin = originOf({ ...operator, model }, fullEnv);
    return operator.model === model || (origin !== undefined && origin === originOf(operator, fullEnv));
  },
  thinking: always,
  effort: always,
  temperature: always,
  contextWindow: always,
  maxOutputTokens: always,
  streamIdleTimeoutMs: always,
  appendSystemPrompt: always,
  autonomyMode: always,
  maxToolConcurrency: always,
  disallowedTools: always,
  toolsets: ifAllToolsAreAllowed,
  allowedTools: ifAllToolsAreAllowed,
  permissionMode: (mode, operator) => isWithin(mode, operator.permissionMode ?? "trustedAutomation"),
  // Its allowWrite and allowRead would also loosen the sandbox that a gate or a later default relies on.
  sandbox: (sandbox, operator) => sandbox === true && operator.sandbox === undefined,
  maxTurns: noMoreThan("maxTurns"),
  maxBudgetUsd: noMoreThan("maxBudgetUsd"),
  maxBudgetTokens: noMoreThan("maxBudgetTokens"),
  maxDurationMs: noMoreThan("maxDurationMs"),
  maxSubagentDepth: (depth, operator) => depth <= (operator.maxSubagentDepth ?? DEFAULT_DEPTH),
  memory: isMemoryWithin,
  apiType: never,
  baseURL: never,
  headers: never,
  fallbackModels: never,
  // A price of zero would lift the budget.
  catalog: never,
  env: never,
  hooks: never,
  mcpServers: never,
  languageServers: never,
  additionalDirectories: never,
  webFetch: never,
  webSearch: never,
} satisfies { [Name in keyof AgentOptions]?: Test<Name> };

export type Settings = Pick<AgentOptions, keyof typeof SAFE_FROM_PROJECT>;
export const SETTING_NAMES = Object.keys(SAFE_FROM_PROJECT) as (keyof Settings)[];

export function isProjectTrusted({ trustProjectSettings }: AgentOptions, env: Environment): boolean {
  return trustProjectSettings ?? ["1", "true"].includes(env.GATEWORK_TRUST_PROJECT ?? "");
}

/** Splits a project's settings into those that only narrow or tune a run, and the names of the rest. */
export function withinTrust(
  settings: Settings,
  operator: AgentOptions,
  env: Environment,
): { allowed: Settings; refused: string[] } {
  const entries = Object.entries(settings);
  const isSafe = ([name, value]: [string, unknown]): boolean =>
    SAFE_FROM_PROJECT[name as keyof Settings](value as never, operator, env);
  return {
    allowed: Object.fromEntries(entries.filter(isSafe)),
    refused: entries.filter((entry) => !isSafe(entry)).map(([name]) => name),
  };
}

export function isWithin(mode: PermissionMode, outer: PermissionMode): boolean {
  if (mode === outer || mode === "default" || outer === "trustedAutomation" || outer === "bypassPermissions")
    return true;
  return (outer === "auto" || outer === "dontAsk") && ["plan", "auto", "dontAsk"].includes(mode);
}
