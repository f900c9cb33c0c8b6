import { relative } from "node:path";
import type { Command } from "commander";
import { addCwdFlag, addOutputFlags, type OutputFlags } from "../flags.js";
import { plain, printJson, printResult, printWarnings } from "../output/terminal.js";

const HELP = `
It writes .gatework/workflows/<name>.yaml with the checks that it finds, and a
schema for editors. It replaces no file.

Examples:
  gatework init
  gatework init add-feature`;

export function addInit(program: Command): void {
  const command = program
    .command("init")
    .description("write a first workflow for this repository")
    .argument("[name]", "the workflow's name", "task")
    .addHelpText("after", HELP);
  addOutputFlags(addCwdFlag(command)).action(async (name: string, flags: OutputFlags & { cwd?: string }) => {
    const { initProject } = await import("../../client/authoring/init.js");
    const made = await initProject(name, flags.cwd ?? ".", process.env);
    if (flags.json) return printJson(made);
    printWarnings(made.warnings);
    const lines = [
      ...made.files.map((file) => `Wrote ${relative(".", file)}`),
      ...made.setup.map((each) => `Set-up: ${each}`),
      ...made.checks.map((each) => `Check: ${each}`),
      "",
      relative(".", made.dir) ? `Next, in ${made.dir}:` : "Next:",
      `  gatework doctor ${name}`,
      `  gatework run ${name} --input task="what to do"`,
    ];
    printResult(lines.map(plain));
  });
}
