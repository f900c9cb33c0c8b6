import type { Command } from "commander";
import {
  addBudgetFlags,
  addCheckFlags,
  addCwdFlag,
  addDetachFlag,
  addDryRunFlag,
  addMcpFlag,
  addModelFlags,
  addOutputFlags,
  addPermissionFlag,
  addTimeoutFlag,
  type Inputs,
  inputPairs,
  type RunFlags,
} from "../flags.js";
import { addTmuxFlag } from "../panes/command.js";

const HELP = `
A name is looked up in .gatework/workflows, then in $GATEWORK_HOME/workflows,
then among the bundled ones.

Examples:
  gatework run release-notes --input version=1.4.0
  gatework run ci/nightly.yaml --json`;

export function addRun(program: Command): void {
  const command = program
    .command("run")
    .description("run a workflow")
    .argument("<workflow>", "a name or a file")
    .option("-i, --input <key=value>", "an input of the workflow; repeatable", inputPairs)
    .option("--message <text>", "a task that every agent of the run is given")
    .option("--agent <name>", "the agent for the steps that name none")
    .addHelpText("after", HELP);
  addTimeoutFlag(
    addBudgetFlags(addCheckFlags(addTmuxFlag(addDetachFlag(addDryRunFlag(command)))), "the workflow's"),
    "the workflow's",
  );
  addOutputFlags(addCwdFlag(addModelFlags(addPermissionFlag(addMcpFlag(command))))).action(
    async (workflow: string, flags: RunFlags & { input?: Inputs }) => {
      const { followRun } = await import("../follow-run.js");
      await followRun(workflow, flags.input ?? {}, flags);
    },
  );
}
