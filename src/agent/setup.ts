import { childEnvironment, type Environment, keysIn, withoutConnectorKeys } from "../core/environment.js";
import { ConfigurationError } from "../core/errors.js";
import { type Redact, redactor } from "../core/redact.js";
import { suggest } from "../core/suggest.js";
import { once } from "../core/values.js";
import type { Model } from "../models/model.js";
import { resolveModel } from "../models/resolve-model.js";
import { DEFAULT_NAMESPACE } from "../store/store.js";
import { storeDirectory, variablesBehind } from "../store/store-options.js";
import { GiveUpTool } from "../tools/give-up.js";
import { secretsOf } from "../tools/mcp/secrets.js";
import type { ToolDefinition } from "../tools/tool.js";
import { resolveSearch, type WebSearchSettings } from "../tools/web/options.js";
import { existingFolder } from "../workspace/folder.js";
import { type SandboxSettings, sandboxProblem } from "../workspace/sandbox/sandbox.js";
import { type Hooks, resolveHooks } from "./hooks/hooks.js";
import type { Jobs } from "./jobs/jobs.js";
import { mcpServersOf, type SettledMcpOptions } from "./mcp-options.js";
import type { AgentOptions, PlaceOptions } from "./options.js";
import { AUTONOMY_MODES, type AutonomyMode, PERMISSION_MODES, type PermissionMode } from "./permissions.js";
import { hooksUnder, type Parent } from "./subagents/parent.js";
import { checkToolsOf, selectTools } from "./toolbox/select-tools.js";
import { isWithinLimits, type ToolLimit } from "./toolbox/tool-choice.js";

/** Options that the settings files have been merged into. */
export interface SettledOptions extends AgentOptions, SettledMcpOptions {
  readonly hooksFromSettings?: readonly AgentOptions["hooks"][];
  /** Asked in place of the model that the options name. */
  readonly readyModel?: Model;
  readonly toolLimits?: readonly ToolLimit[];
  /** Those of the run's connectors, which are treated like provider keys. */
  readonly credentials?: readonly string[];
  /** Set for a subagent. */
  readonly parent?: Parent;
  /** Set for an agent that may start background jobs. */
  readonly jobs?: Jobs;
}

export interface Place {
  readonly env: Environment;
  readonly storeDir: string;
  readonly namespace: string;
}

export interface ToolConcurrency {
  readonly limit: number;
  readonly source: "option" | "env" | "default";
}

/** Options with their defaults filled in and their names looked up. */
export interface Setup extends Place {
  readonly options: SettledOptions;
  /** The environment for commands, without provider keys. Made on first use, since copying one is slow. */
  readonly commandEnv: () => Environment;
  readonly secrets: readonly string[];
  readonly redact: Redact;
  readonly cwd: string;
  readonly additionalDirectories: readonly string[];
  readonly model: Model;
  readonly tools: readonly ToolDefinition[];
  readonly toolLimits: readonly ToolLimit[];
  readonly webSearch: WebSearchSettings | undefined;
  readonly hooks: Hooks;
  readonly permissionMode: PermissionMode;
  readonly autonomyMode: AutonomyMode;
  readonly maxTurns: number;
  readonly toolConcurrency: ToolConcurrency;
}

const DEFAULT_MAX_TURNS = 10;
const DEFAULT_TOOL_CONCURRENCY = 10;

export function resolvePlace(options: PlaceOptions): Place {
  const implied = variablesBehind(options.store);
  const env = options.env || implied ? { ...process.env, ...implied, ...options.env } : process.env;
  return {
    env,
    storeDir: storeDirectory(options.store, env),
    namespace: options.runtimeNamespace ?? DEFAULT_NAMESPACE,
  };
}

/** Throws `ConfigurationError` for wrong options, and creates nothing. */
export function resolveSetup(options: SettledOptions): Setup {
  const place = resolvePlace(options);
  const { env } = place;
  const cwd = existingFolder(options.cwd ?? ".");
  const { toolLimits = [], parent } = options;
  const tools = selectTools(options).filter((tool) => isWithinLimits(tool, toolLimits));
  checkToolsOf(options.agents ?? {}, options.tools);
  const hooks = resolveHooks(...(options.hooksFromSettings ?? []), options.hooks);
  const model = options.readyModel ?? resolveModel(options, env, cwd);
  const secrets = keysIn(env, [...model.secrets, ...keysGivenIn(options)]);
  const permissionMode = permissionModeOf(options, env) ?? "trustedAutomation";
  return {
    ...place,
    options,
    commandEnv: once(() => childEnvironment(withoutConnectorKeys(env), secrets)),
    secrets,
    redact: redactor([...secrets, ...secretsOf(mcpServersOf(options))]),
    cwd,
    additionalDirectories: options.additionalDirectories?.map((path) => existingFolder(path, cwd)) ?? [],
    model,
    tools,
    toolLimits,
    hooks: parent ? hooksUnder(parent, hooks) : hooks,
    webSearch: resolveSearch(options.webSearch, env),
    permissionMode,
    autonomyMode:
      options.autonomyMode ??
      choiceIn(env, "GATEWORK_AUTONOMY", AUTONOMY_MODES) ??
      (permissionMode === "trustedAutomation" ? "autonomous" : "proactive"),
    maxTurns: options.maxTurns ?? DEFAULT_MAX_TURNS,
    toolConcurrency: toolConcurrency(options.maxToolConcurrency, env),
  };
}

export function permissionModeOf(options: AgentOptions, env: Environment): PermissionMode | undefined {
  return options.permissionMode ?? choiceIn(env, "GATEWORK_PERMISSION_MODE", PERMISSION_MODES);
}

export function keysGivenIn({
  apiKey,
  authToken,
  webSearch,
  fallbackModels = [],
  credentials = [],
}: SettledOptions): (string | undefined)[] {
  return [
    apiKey,
    authToken,
    webSearch?.apiKey,
    ...credentials,
    ...fallbackModels.flatMap((choice) => (typeof choice === "string" ? [] : keysGivenIn(choice))),
  ];
}

/** For an agent whose work is judged. One that has no tools is given none. */
export function withGiveUp(setup: Setup): Setup {
  return setup.tools.length === 0 ? setup : { ...setup, tools: [...setup.tools, GiveUpTool] };
}

/** `undefined` when no sandbox is wanted. */
export function sandboxSettings({ sandbox }: AgentOptions): SandboxSettings | undefined {
  if (typeof sandbox === "boolean") return sandbox ? {} : undefined;
  return sandbox?.enabled === false ? undefined : sandbox;
}

/** Finds, before any spend, what the options ask for that the model or the machine cannot give. */
export async function checkSetup({ model, tools, options, commandEnv }: Setup): Promise<void> {
  const problem = sandboxSettings(options) && (await sandboxProblem(commandEnv()));
  if (problem) throw new ConfigurationError(problem);
  if (tools.length > 0) model.require("tools");
  await model.prepare();
  const unpriced = options.maxBudgetUsd === undefined ? [] : await model.unpriced();
  if (unpriced.length === 0) return;
  throw new ConfigurationError(
    `No price is known for ${unpriced.join(", ")}, so a dollar budget cannot be kept. Give its price in the catalog option, or limit tokens or time instead.`,
  );
}

function choiceIn<Choice extends string>(
  env: Environment,
  variable: string,
  choices: readonly Choice[],
): Choice | undefined {
  const value = env[variable]?.trim();
  if (!value || choices.includes(value as Choice)) return (value as Choice) || undefined;
  throw new ConfigurationError(`${variable} cannot be "${value}". ${suggest(value, choices)}`);
}

function toolConcurrency(option: number | undefined, env: Environment): ToolConcurrency {
  const limit = Math.floor(option ?? Number(env.GATEWORK_MAX_TOOL_CONCURRENCY));
  if (!(Number.isFinite(limit) && limit > 0)) return { limit: DEFAULT_TOOL_CONCURRENCY, source: "default" };
  return { limit, source: option === undefined ? "env" : "option" };
}
