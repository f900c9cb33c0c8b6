import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { checkOptions, rule } from "../../core/check-options.js";
import type { Environment } from "../../core/environment.js";
import { ConfigurationError, codeOf, messageOf } from "../../core/errors.js";
import { readJsonFile } from "../../core/read-json-file.js";
import { mapStrings } from "../../core/values.js";
import { foldersUpToRepository } from "../../workspace/folder.js";
import { checkServer, MCP_RULES, type McpServers } from "./config.js";

const FILE_NAME = ".mcp.json";
const NO_FILE = 'there is no such file. Check the path, or write one that holds { "mcpServers": { … } }.';
const FILE_RULES = { mcpServers: MCP_RULES.mcpServers, $schema: rule.string };

/** The servers of a `.mcp.json`. `env` must hold no provider key. */
export function readMcpConfig(choice: true | string, cwd: string, env: Environment): McpServers {
  const nearby = (foldersUpToRepository(cwd) ?? [cwd]).map((folder) => join(folder, FILE_NAME));
  const file = choice === true ? (nearby.find(existsSync) ?? join(cwd, FILE_NAME)) : resolve(cwd, choice);
  try {
    const content = readJsonFile(file);
    checkOptions("an MCP configuration", content, FILE_RULES, ["mcpServers"]);
    return withVariables((content as { mcpServers: McpServers }).mcpServers, env);
  } catch (error) {
    throw new ConfigurationError(`${file}: ${codeOf(error) === "ENOENT" ? NO_FILE : messageOf(error)}`);
  }
}

/** Servers that were written in a file, with their variables filled in. `env` must hold no provider key. */
export function withVariables(servers: McpServers, env: Environment): McpServers {
  const entries = Object.entries(servers).map(([name, written]) => {
    const fill = (_: string, variable: string, fallback: string | undefined): string => {
      const given = Object.hasOwn(env, variable) ? env[variable] : undefined;
      const value = fallback === undefined ? given : given || fallback;
      if (value !== undefined) return value;
      throw new ConfigurationError(
        `The MCP server "${name}" needs \${${variable}}, which is not set, or holds a model provider's key, which no ` +
          `server is given. Set it, or write \${${variable}:-default}.`,
      );
    };
    const config = mapStrings(written, (text) => text.replace(/\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g, fill));
    checkServer(name, config);
    return [name, config];
  });
  return Object.fromEntries(entries);
}
