import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Command } from "commander";
import { homeDirectory } from "../../core/environment.js";
import { ConfigurationError, messageOf } from "../../core/errors.js";
import { printNote, printResult, printWarnings } from "../output/terminal.js";

const HELP = `
The role files become part of the workflow. Custom agents and sub-teams stay
where they are.

Examples:
  gatework convert teams/notes
  gatework convert teams/notes --output .gatework/workflows/notes.yaml`;

export function addConvert(program: Command): void {
  program
    .command("convert")
    .description("print a team.yml as a workflow")
    .argument("<team>", "a team's name, folder or file")
    .option("-o, --output <file>", "write a new file, with paths that start at its folder")
    .addHelpText("after", HELP)
    .action(async (team: string, { output }: { output?: string }) => {
      const { convertTeam } = await import("../../definitions/team/convert-team.js");
      const cwd = process.cwd();
      const file = output === undefined ? undefined : resolve(output);
      const { yaml, warnings, hasPaths } = convertTeam(
        team,
        { cwd, home: homeDirectory(process.env) },
        file ? dirname(file) : cwd,
      );
      printWarnings(warnings);
      if (file) return writeNewFile(file, yaml);
      if (hasPaths) printNote("Warning: its paths start at the current folder. Save it here, or use --output.");
      printResult([yaml.replace(/\n$/, "")]);
    });
}

function writeNewFile(file: string, text: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: "wx" });
  } catch (cause) {
    throw new ConfigurationError(
      `Could not write ${file}: ${messageOf(cause)}. Give --output a file that does not exist yet.`,
      { cause },
    );
  }
  printNote(`Wrote ${file}`);
}
