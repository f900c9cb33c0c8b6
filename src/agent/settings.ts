import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { checkOptions, overlay, type Rules, rule } from "../core/check-options.js";
import { ConfigurationError, messageOf } from "../core/errors.js";
import { readJsonFile } from "../core/read-json-file.js";
import { isRecord } from "../core/values.js";
import { existingFolder, foldersUpToRepository } from "../workspace/folder.js";
import { settleMcp } from "./mcp-options.js";
import { AGENT_RULES, type AgentOptions } from "./options.js";
import { isProjectTrusted, SETTING_NAMES, type Settings, withinTrust } from "./settings-trust.js";
import { keysGivenIn, resolvePlace, type SettledOptions } from "./setup.js";

const RULES = Object.fromEntries(SETTING_NAMES.map((name) => [name, AGENT_RULES[name]])) as Rules<Settings>;

/** A variable that is set outranks a file. */
const VARIABLES = {
  model: "GATEWORK_MODEL",
  apiType: "GATEWORK_API_TYPE",
  baseURL: "GATEWORK_BASE_URL",
  permissionMode: "GATEWORK_PERMISSION_MODE",
  autonomyMode: "GATEWORK_AUTONOMY",
  maxToolConcurrency: "GATEWORK_MAX_TOOL_CONCURRENCY",
} as const;

/** The settings that are about a workflow's agents, and so are no option of the built-in one. */
export interface CastSettings {
  default_agent?: string;
  /** By agent name, and then by key. */
  agents?: Readonly<Record<string, Readonly<Record<string, unknown>>>>;
}

const CAST_RULES: Rules<CastSettings> = {
  default_agent: rule.text,
  agents: ["an object of settings by agent name", (value) => isRecord(value) && Object.values(value).every(isRecord)],
};

interface RegistrySettings {
  registries?: readonly string[];
}

export interface LoadedSettings extends CastSettings {
  /** Of review definitions. The project's are as it wrote them, whether or not it is trusted. */
  readonly registries?: { readonly user?: readonly string[]; readonly project?: readonly string[] };
  /** `agents`, without anything from a project that is not trusted. */
  readonly trustedAgents?: CastSettings["agents"];
  readonly options: SettledOptions;
  readonly files: readonly string[];
  readonly warnings: readonly string[];
}

/** The options, filled in from the project's settings and then the user's. Deny lists and hooks add up. */
export function withSettings(options: AgentOptions): LoadedSettings {
  const loaded = withFiles(options);
  const place = {
    ...resolvePlace(loaded.options),
    cwd: existingFolder(options.cwd ?? "."),
    keys: keysGivenIn(options),
  };
  return { ...loaded, options: { ...loaded.options, ...settleMcp(loaded.options, place) } };
}

export function withFiles(options: AgentOptions): LoadedSettings {
  const { settingSources = ["user", "project"] } = options;
  const { env, storeDir } = resolvePlace(options);
  const cwd = existingFolder(options.cwd ?? ".");
  const userFile = join(storeDir, "settings.json");
  const projectFiles = (foldersUpToRepository(cwd) ?? [cwd]).map((dir) => resolve(dir, ".gatework", "settings.json"));
  const found = {
    user: settingSources.includes("user") && existsSync(userFile) ? userFile : undefined,
    project: settingSources.includes("project")
      ? projectFiles.find((file) => file !== userFile && existsSync(file))
      : undefined,
  };
  const files = [found.user, found.project].filter((file) => file !== undefined);
  if (files.length === 0) return { options, files, warnings: [] };

  const read = (file: string | undefined): Settings & CastSettings & RegistrySettings => {
    const settings = file ? readSettings(file) : {};
    for (const [name, variable] of Object.entries(VARIABLES))
      if (env[variable]?.trim()) delete settings[name as keyof Settings];
    for (const name of Object.keys(settings.env ?? {}))
      if (env[name] !== undefined) settings.env = { ...settings.env, [name]: env[name] };
    return settings;
  };
  const { default_agent: userAgent, agents: userAgents, registries: userRegistries, ...user } = read(found.user);
  const { default_agent, agents, registries, ...written } = read(found.project);
  const isTrusted = trustsProject(options);
  const { allowed: project, refused } = isTrusted
    ? { allowed: written, refused: [] as string[] }
    : withinTrust(written, merge(user, options), env);

  const cast = isTrusted
    ? { allowed: { default_agent, agents }, refused: [] }
    : castWithinTrust({ default_agent, agents });
  refused.push(...cast.refused);
  const names = Object.keys({ ...userAgents, ...cast.allowed.agents });
  const merged = Object.fromEntries(
    names.map((name) => [name, { ...userAgents?.[name], ...cast.allowed.agents?.[name] }]),
  );

  const warning =
    `${found.project} sets ${refused.join(", ")}, which could redirect a key or widen permissions, so that is not applied. ` +
    "If you trust this project, set GATEWORK_TRUST_PROJECT=1 or trustProjectSettings.";
  return {
    options: {
      ...merge(merge(user, project), options),
      hooks: options.hooks,
      hooksFromSettings: [user.hooks, project.hooks],
      mcpServers: options.mcpServers,
      mcpServersFromSettings: { ...user.mcpServers, ...project.mcpServers },
    },
    default_agent: cast.allowed.default_agent ?? userAgent,
    agents: merged,
    trustedAgents: isTrusted ? merged : userAgents,
    registries: { user: userRegistries, project: registries },
    files,
    warnings: refused.length > 0 ? [warning] : [],
  };
}

export function trustsProject(options: AgentOptions): boolean {
  return isProjectTrusted(options, resolvePlace(options).env);
}

/** A command line as the agent, or an address for an agent that holds the user's credentials, needs trust. */
function castWithinTrust({ default_agent, agents = {} }: CastSettings): { allowed: CastSettings; refused: string[] } {
  const isCommand = default_agent?.startsWith("acp:");
  const refused = isCommand ? ["default_agent"] : [];
  const kept = Object.entries(agents).map(([name, settings]) => {
    const entries = Object.entries(settings);
    const addresses = entries.filter(
      ([key, value]) => /url|host|endpoint/i.test(key) || JSON.stringify(value).includes("://"),
    );
    refused.push(...addresses.map(([key]) => `agents.${name}.${key}`));
    return [name, Object.fromEntries(entries.filter((entry) => !addresses.includes(entry)))];
  });
  return {
    allowed: { default_agent: isCommand ? undefined : default_agent, agents: Object.fromEntries(kept) },
    refused,
  };
}

function merge(lower: AgentOptions, higher: AgentOptions): AgentOptions {
  // The two lists add up to one choice of tools, so mixing sources would widen the higher one's.
  const choice = higher.toolsets || higher.allowedTools ? higher : lower;
  const denied = [...(lower.disallowedTools ?? []), ...(higher.disallowedTools ?? [])];
  return {
    ...overlay(lower, higher),
    toolsets: choice.toolsets,
    allowedTools: choice.allowedTools,
    disallowedTools: denied,
    env: { ...lower.env, ...higher.env },
    catalog: { ...lower.catalog, ...higher.catalog },
  };
}

function readSettings(file: string): Settings & CastSettings & RegistrySettings {
  try {
    const settings = readJsonFile(file);
    checkOptions("a settings file", settings, { ...RULES, ...CAST_RULES, registries: rule.strings });
    // Runs would go to one store, and the commands that read no settings would look in another.
    if ((settings as Settings).env?.GATEWORK_DATABASE_URL !== undefined)
      throw new ConfigurationError(
        "A settings file cannot choose the store. Set GATEWORK_DATABASE_URL in the environment.",
      );
    return settings as Settings;
  } catch (cause) {
    throw new ConfigurationError(`${file}: ${messageOf(cause)}`);
  }
}
