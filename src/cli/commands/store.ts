import { dirname } from "node:path";
import type { Command } from "commander";
import { databaseUrl } from "../../core/database-url.js";
import { homeDirectory } from "../../core/environment.js";
import { ConfigurationError } from "../../core/errors.js";
import type { CopyReport, Tally } from "../../store/copy/copy-store.js";
import { addOutputFlags, type OutputFlags } from "../flags.js";
import { printJson, printResult } from "../output/terminal.js";

const HELP = `
It copies everything or nothing, and can be run again. The embedded store is
only read. Files, such as proofs, worktrees and the signing key, stay in the
home folder.

Examples:
  GATEWORK_DATABASE_URL=postgres://gatework@db.example.com/gatework gatework store copy`;

function formatCopy({ from, to, copied, present }: CopyReport): string[] {
  const counts = (Object.keys(copied) as (keyof Tally)[]).map(
    (name) => `  ${name.padEnd(9)} ${copied[name]}${present[name] > 0 ? ` (${present[name]} there already)` : ""}`,
  );
  return [
    `Copied ${from} to PostgreSQL at ${to}, and verified it:`,
    ...counts,
    `Proofs, worktrees and keys stay in ${dirname(from)}. Keep GATEWORK_DATABASE_URL set from now on.`,
  ];
}

export function addStore(program: Command): void {
  const command = program
    .command("store")
    .description("move the store to PostgreSQL")
    .helpCommand(false)
    .command("copy")
    .description("copy the embedded store into the database at GATEWORK_DATABASE_URL")
    .option("--from <folder>", "the folder that has gatework.db (default: the home folder)")
    .addHelpText("after", HELP);
  addOutputFlags(command).action(async ({ from, json }: OutputFlags & { from?: string }) => {
    const url = databaseUrl(process.env);
    if (!url) throw new ConfigurationError("Set GATEWORK_DATABASE_URL to the PostgreSQL database to copy into.");
    const { copyStore } = await import("../../store/copy/copy-store.js");
    const report = await copyStore(from ?? homeDirectory(process.env), url);
    if (json) printJson(report);
    else printResult(formatCopy(report));
  });
}
