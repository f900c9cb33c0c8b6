import type { Command } from "commander";
import {
  addBudgetFlags,
  addCwdFlag,
  addMcpFlag,
  addModelFlags,
  addOutputFlags,
  addPermissionFlag,
  addTimeoutFlag,
  nonBlank,
  type RunFlags,
} from "../flags.js";

export interface DispatchFlags extends RunFlags {
  readonly once?: boolean;
}

const HELP = `
The file names the tracker (linear, github, jira or folder) and holds the
prompt. Edits apply without a restart. Budgets are for each attempt. A run that
is stopped, or killed, goes on at the next start.

Examples:
  gatework dispatch --dry-run
  gatework dispatch
  gatework dispatch ops/WORKFLOW.md --once --max-budget-usd 2`;

export function addDispatch(program: Command): void {
  const command = program
    .command("dispatch")
    .description("poll a tracker, and give each ticket a workspace and a gated run")
    .argument("[file]", "the file that says how (default: WORKFLOW.md)", nonBlank)
    .option("--once", "give each ticket that is ready one attempt, and then exit")
    .option("--dry-run", "show which tickets would start and why the others would not; change nothing")
    .option("--agent <name>", "who does the work: builtin, claude-code, codex, gemini, cursor, or your own")
    .option("--sandbox", "confine agents and checks, or refuse to run")
    .option("--no-sandbox", "confine nothing")
    .addHelpText("after", HELP);
  addTimeoutFlag(addBudgetFlags(command, "the file's, else 10"), "the file's, else 1h");
  addOutputFlags(addCwdFlag(addModelFlags(addPermissionFlag(addMcpFlag(command))))).action(
    async (file: string | undefined, flags: DispatchFlags) =>
      (await import("../follow-dispatch.js")).followDispatch(file, flags),
  );
}
