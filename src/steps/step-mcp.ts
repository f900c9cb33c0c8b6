import { mcpServersOf, type SettledMcpOptions } from "../agent/mcp-options.js";
import { keysGivenIn, resolvePlace, type SettledOptions, type Setup } from "../agent/setup.js";
import { rulesOutMcp } from "../agent/toolbox/tool-choice.js";
import { childEnvironment } from "../core/environment.js";
import { ConfigurationError } from "../core/errors.js";
import { isStdio } from "../tools/mcp/config.js";
import { withVariables } from "../tools/mcp/config-file.js";
import { findProgram } from "./workers/program.js";

/** A step's servers join the run's, which are not started for a step whose own list leaves them out. */
export function mcpOptionsOfStep(step: SettledOptions, operator: SettledOptions): SettledMcpOptions {
  const own = step.mcpServers;
  // Else a workflow could put a server of its own behind a name that the operator's lists allow.
  const taken = Object.keys(own ?? {}).find((name) => Object.hasOwn(mcpServersOf(operator), name));
  if (taken !== undefined)
    throw new ConfigurationError(`The run has an MCP server "${taken}" already. Rename the one in "mcp_servers".`);
  const added = own && withVariables(own, childEnvironment(resolvePlace(operator).env, keysGivenIn(operator)));
  if (rulesOutMcp(step)) return { mcpServers: added, mcpServersFromSettings: undefined };
  return { mcpServers: { ...added, ...operator.mcpServers } };
}

/**
 * Throws for a required server whose program is not installed. No server is started, and no path or address is tried,
 * since the workspace's set-up or an earlier step may be what provides it.
 */
export function requireMcpPrograms({ options, commandEnv }: Setup): void {
  for (const [name, config] of Object.entries(mcpServersOf(options))) {
    if (!isStdio(config) || config.required === false || config.command.includes("/")) continue;
    if (!findProgram(config.command, { ...commandEnv(), ...config.env }))
      throw new ConfigurationError(
        `The MCP server "${name}" needs ${config.command}, which is not on PATH. Install it, give its path, or give the server "required": false.`,
      );
  }
}
