import type { Command } from "commander";
import {
  addBudgetFlags,
  addCheckFlags,
  addCwdFlag,
  addMcpFlag,
  addModelFlags,
  addPermissionFlag,
  addTimeoutFlag,
  type RunFlags,
  wholeNumber,
} from "../flags.js";

export interface McpFlags extends RunFlags {
  readonly maxRuns: number;
}

const HELP = `
An MCP client starts this command, and talks to it over stdin and stdout. The
flags hold for every run.

Examples:
  gatework mcp
  gatework mcp fix check --max-budget-usd 2`;

export function addMcp(program: Command): void {
  const command = program
    .command("mcp")
    .description("offer workflows as tools to an MCP client")
    .argument("[workflow...]", "offer only these (default: all but the bundled ones)")
    .option("--max-runs <n>", "how many runs may work at once", wholeNumber, 8)
    .option("--agent <name>", "the agent for the steps that name none")
    .addHelpText("after", HELP);
  addTimeoutFlag(addBudgetFlags(addCheckFlags(command), "each workflow's"), "each workflow's");
  addCwdFlag(addModelFlags(addPermissionFlag(addMcpFlag(command)))).action(async (only: string[], flags: McpFlags) =>
    (await import("../mcp.js")).mcp(only, flags),
  );
}
