import { checkOptions, oneOf, type Rule, type Rules, rule } from "../../core/check-options.js";
import { isRecord } from "../../core/values.js";
import type { ToolDefinition } from "../tool.js";
import { isTool } from "../tool.js";

interface Connected {
  /** With `false`, a server that fails to start is a warning and not the end of the run. Default: `true`. */
  readonly required?: boolean;
  /** To start and list its tools. Default: 30 seconds. */
  readonly startTimeoutMs?: number;
  /** For each call. Default: two minutes. */
  readonly callTimeoutMs?: number;
}

export interface McpStdioServerConfig extends Connected {
  readonly type?: "stdio";
  readonly command: string;
  readonly args?: readonly string[];
  /** Laid over the environment that commands get. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** Default: the workspace. */
  readonly cwd?: string;
  /** Lets it run outside the agent's sandbox. */
  readonly sandbox?: false;
}

export interface McpHttpServerConfig extends Connected {
  /** Default: `http`, which is streamable HTTP. */
  readonly type?: "http" | "streamable-http" | "sse";
  readonly url: string;
  readonly headers?: Readonly<Record<string, string>>;
}

/** What `createSdkMcpServer` makes. */
export interface McpSdkServerConfig {
  readonly type: "sdk";
  readonly name: string;
  readonly version?: string;
  readonly tools: readonly ToolDefinition[];
}

export type ExternalServerConfig = McpStdioServerConfig | McpHttpServerConfig;
export type McpServerConfig = ExternalServerConfig | McpSdkServerConfig;
export type McpServers = Readonly<Record<string, McpServerConfig>>;

export interface McpOptions {
  /** By name. Their tools are called `mcp__<server>__<tool>`. */
  mcpServers?: McpServers;
  /** Also use the servers of this file, or with `true`, of the project's `.mcp.json`. */
  mcpConfig?: boolean | string;
}

const CONNECTED_RULES: Rules<Connected> = {
  required: rule.boolean,
  startTimeoutMs: rule.milliseconds,
  callTimeoutMs: rule.milliseconds,
};

const STDIO_RULES: Rules<McpStdioServerConfig> = {
  ...CONNECTED_RULES,
  type: ["stdio, or with a url, http or sse", (value) => value === "stdio"],
  command: rule.text,
  args: rule.strings,
  env: rule.variables,
  cwd: rule.text,
  sandbox: ["false, or left out", (value) => value === false],
};

function isAddress(text: string): boolean {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  return (url?.protocol === "http:" || url?.protocol === "https:") && !url.username && !url.password;
}

const isHeader = ([name, value]: [string, unknown]): boolean =>
  /^[\w!#$%&'*+.^`|~-]+$/.test(name) && typeof value === "string" && /^[\t -~]*$/.test(value.trim());

const HTTP_RULES: Rules<McpHttpServerConfig> = {
  ...CONNECTED_RULES,
  type: oneOf(["http", "streamable-http", "sse"]),
  url: [
    "an http:// or https:// URL, with any password in headers and not in it",
    // One with a variable in it is checked again once that is filled in.
    (value) => typeof value === "string" && (value.includes("${") || isAddress(value)),
  ],
  headers: [
    "an object of header names and values, each one line of ASCII",
    (value) => isRecord(value) && Object.entries(value).every(isHeader),
  ],
};

const BUNDLE_RULES: Rules<Omit<McpSdkServerConfig, "type">> = {
  name: rule.text,
  version: rule.text,
  tools: [
    "an array of tools made with defineTool or tool, each with a name of its own",
    (value) =>
      Array.isArray(value) && value.every(isTool) && new Set(value.map(({ name }) => name)).size === value.length,
  ],
};

/** Bundles tools under a server's name. They are called directly, so each keeps its `safety` and gets its context. */
export function createSdkMcpServer(server: Omit<McpSdkServerConfig, "type">): McpSdkServerConfig {
  checkOptions("createSdkMcpServer()", server, BUNDLE_RULES, ["name", "tools"]);
  return { ...server, type: "sdk", tools: [...server.tools] };
}

/** Throws a `ConfigurationError` that names the server and the field. */
export function checkServer(name: string, config: unknown): void {
  const label = `the MCP server "${name}"`;
  const { type, url } = isRecord(config) ? config : ({} as Record<string, unknown>);
  if (type === "sdk") checkOptions(label, config, { ...BUNDLE_RULES, type: rule.text }, ["name", "tools"]);
  else if (url !== undefined || HTTP_RULES.type[1](type)) checkOptions(label, config, HTTP_RULES, ["url"]);
  else checkOptions(label, config, STDIO_RULES, ["command"]);
}

const SERVERS_RULE: Rule = [
  "an object of servers by name",
  (value) => {
    if (!isRecord(value)) return false;
    for (const [name, config] of Object.entries(value)) checkServer(name, config);
    return true;
  },
];

export const MCP_RULES: Rules<McpOptions> = {
  mcpServers: SERVERS_RULE,
  mcpConfig: ["true, false or the path of a file", (value) => typeof value === "boolean" || rule.text[1](value)],
};

export function isStdio(config: McpServerConfig): config is McpStdioServerConfig {
  return (config as McpStdioServerConfig).command !== undefined;
}
