import { checkOptions, oneOf, type Rules, rule } from "../core/check-options.js";
import { isRecord } from "../core/values.js";
import type { ModelOptions } from "../models/model.js";
import { MODEL_RULES } from "../models/options.js";
import { NAME_RULE, STORE_RULE, type StoreOptions } from "../store/store-options.js";
import { LANGUAGE_SERVER_RULES, type LanguageServerOptions } from "../tools/lsp/options.js";
import { MCP_RULES, type McpOptions } from "../tools/mcp/config.js";
import type { ToolDefinition } from "../tools/tool.js";
import { isTool } from "../tools/tool.js";
import { WEB_RULES, type WebOptions } from "../tools/web/options.js";
import { SANDBOX_RULE, type SandboxSettings } from "../workspace/sandbox/sandbox.js";
import { GATE_RULES, type GateOptions } from "./gate-options.js";
import { HOOKS_RULE, type HookConfig, type HookRegistry } from "./hooks/hooks.js";
import { IMPROVEMENT_RULES, type ImprovementOptions } from "./improvement/options.js";
import { MEMORY_RULES, type MemoryOptions } from "./memory/options.js";
import {
  AUTONOMY_MODES,
  type AutonomyMode,
  type CanUseTool,
  PERMISSION_MODES,
  type PermissionMode,
} from "./permissions.js";
import { WORKFLOW_MODES, type WorkflowMode } from "./profiles/table.js";
import { HOST_RULES, type HostOptions } from "./session-tools/options.js";
import type { OutputFormat } from "./structured-output.js";
import { SUBAGENT_RULES, type SubagentOptions } from "./subagents/definitions.js";
import type { ToolsetName } from "./toolbox/toolsets.js";

export type SettingSource = "user" | "project";

/** Where sessions and runs are kept. */
export interface PlaceOptions {
  store?: StoreOptions;
  /** Keeps tenants apart: nothing in one namespace can be seen from another. */
  runtimeNamespace?: string;
  /** Laid over this process's environment, for Gatework's own settings and for commands. */
  env?: Readonly<Record<string, string | undefined>>;
}

/** Which conversation an agent holds. These cannot change from prompt to prompt. */
export interface SessionOptions {
  /** The id of a session to go on with. It must exist. */
  resume?: string;
  /** Go on with the latest session in `cwd`, if there is one. */
  continue?: boolean;
  /** The session's id. If it exists already, it is continued. */
  sessionId?: string;
  /** With `false`, nothing is written to the store. Default: `true`. */
  persistSession?: boolean;
}

export interface AgentOptions<Output = unknown>
  extends ModelOptions,
    PlaceOptions,
    SessionOptions,
    GateOptions,
    SubagentOptions,
    McpOptions,
    WebOptions,
    LanguageServerOptions,
    MemoryOptions,
    ImprovementOptions,
    HostOptions {
  /** The workspace. Default: the current folder. */
  cwd?: string;
  /** Other folders that file tools may use. */
  additionalDirectories?: readonly string[];
  /** Replaces the default system prompt. */
  systemPrompt?: string;
  appendSystemPrompt?: string;
  /** A profile: tools, modes, memory, guidance and a gate for one kind of work. */
  workflowMode?: WorkflowMode;
  /** The tools to choose from. Default: all built-in tools. */
  tools?: readonly ToolDefinition[];
  /** Named groups of tools, added to `allowedTools`. */
  toolsets?: readonly ToolsetName[];
  /** An empty list means no tools. */
  allowedTools?: readonly string[];
  /** Applied last. */
  disallowedTools?: readonly string[];

  /** Default: `GATEWORK_PERMISSION_MODE`, else `trustedAutomation`. */
  permissionMode?: PermissionMode;
  /** How much initiative the system prompt asks for. It changes no permission. */
  autonomyMode?: AutonomyMode;
  canUseTool?: CanUseTool;
  /** How long `canUseTool` may take. Default: one minute. */
  permissionTimeoutMs?: number;
  hooks?: HookConfig | HookRegistry;
  /** Confines commands. If it is asked for and cannot be had, the run is refused. */
  sandbox?: boolean | SandboxSettings;

  /** Model calls per prompt. Default: 10. */
  maxTurns?: number;
  /** Per prompt, as are the next two. Refused for a model with no known price. */
  maxBudgetUsd?: number;
  /** Input, cached and output tokens together. */
  maxBudgetTokens?: number;
  maxDurationMs?: number;
  /** Read-only calls that may run side by side. Default, also for an invalid value: 10. */
  maxToolConcurrency?: number;

  /** Makes the answer a validated value, in `structured_output`. */
  outputFormat?: OutputFormat<Output>;
  /** Emit a `partial_message` event for each piece of a reply as it arrives. */
  includePartialMessages?: boolean;
  /** Whose settings to load. `project` also covers `AGENTS.md` and its kin. Default: both. */
  settingSources?: readonly SettingSource[];
  /** Lets the project's settings name endpoints, run hooks and widen permissions. */
  trustProjectSettings?: boolean;
  abortController?: AbortController;
}

export const PLACE_RULES: Rules<PlaceOptions> = { store: STORE_RULE, runtimeNamespace: NAME_RULE, env: rule.variables };

export const SESSION_RULES: Rules<SessionOptions> = {
  resume: NAME_RULE,
  continue: rule.boolean,
  sessionId: NAME_RULE,
  persistSession: rule.boolean,
};

export const AGENT_RULES: Rules<AgentOptions> = {
  ...MODEL_RULES,
  ...PLACE_RULES,
  ...SESSION_RULES,
  ...GATE_RULES,
  ...SUBAGENT_RULES,
  ...MCP_RULES,
  ...WEB_RULES,
  ...LANGUAGE_SERVER_RULES,
  ...MEMORY_RULES,
  ...IMPROVEMENT_RULES,
  ...HOST_RULES,
  cwd: rule.text,
  additionalDirectories: rule.strings,
  systemPrompt: rule.string,
  appendSystemPrompt: rule.string,
  tools: ["an array of tools made with defineTool or tool", (value) => Array.isArray(value) && value.every(isTool)],
  workflowMode: oneOf(WORKFLOW_MODES),
  toolsets: rule.strings,
  allowedTools: rule.strings,
  disallowedTools: rule.strings,
  permissionMode: oneOf(PERMISSION_MODES),
  autonomyMode: oneOf(AUTONOMY_MODES),
  canUseTool: ["a function", (value) => typeof value === "function"],
  permissionTimeoutMs: rule.milliseconds,
  hooks: HOOKS_RULE,
  sandbox: SANDBOX_RULE,
  maxTurns: rule.count,
  maxBudgetUsd: rule.amount,
  maxBudgetTokens: rule.count,
  maxDurationMs: rule.milliseconds,
  maxToolConcurrency: ["a number", (value) => typeof value === "number"],
  outputFormat: [
    '{ type: "json_schema", schema }, with a JSON Schema or a Zod schema',
    (value) =>
      isRecord(value) && value.type === "json_schema" && isRecord(value.schema) && Object.keys(value).length === 2,
  ],
  includePartialMessages: rule.boolean,
  settingSources: [
    'an array of "user" and "project"',
    (value) => Array.isArray(value) && value.every(oneOf(["user", "project"])[1]),
  ],
  trustProjectSettings: rule.boolean,
  abortController: rule.abortController,
};

export function checkAgentOptions(options: unknown): void {
  checkOptions("the agent", options, AGENT_RULES);
}
