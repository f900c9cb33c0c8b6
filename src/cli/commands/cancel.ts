import type { Command } from "commander";
import { EXIT } from "../exit-codes.js";
import { addOutputFlags, addRunArgument, type OutputFlags } from "../flags.js";
import { printJson, printNote, printResult } from "../output/terminal.js";

const HELP = `
It returns once the run has stopped and its work is saved. The exit code is 1 if
the run had passed or failed by then.

Examples:
  gatework cancel 3f9a`;

export function addCancel(program: Command): void {
  const command = addRunArgument(program.command("cancel"))
    .description("stop a run, whichever process has it")
    .addHelpText("after", HELP);
  addOutputFlags(command).action(async (id: string, { json }: OutputFlags) => {
    const { cancelWorkflow, getWorkflowRun } = await import("../../client/workflow.js");
    const { formatSummary } = await import("../output/run-summary.js");
    const before = await getWorkflowRun(id);
    const report = await cancelWorkflow(before.id);
    if (before.status === "cancelled" || report.status !== "cancelled")
      printNote(`Run ${report.id} was already over: ${report.status}.`);
    if (json) printJson(report);
    else printResult(formatSummary(report));
    if (report.status !== "cancelled") process.exitCode = EXIT.failed;
  });
}
