import { dirname, join } from "node:path";
import type { Command } from "commander";
import { databaseUrl } from "../../core/database-url.js";
import { homeDirectory } from "../../core/environment.js";
import { ConfigurationError } from "../../core/errors.js";
import type { CopyReport, Tally } from "../../store/copy/copy-store.js";
import type { RecoveryReport } from "../../store/recover/recover-store.js";
import { addOutputFlags, type OutputFlags } from "../flags.js";
import { printJson, printResult } from "../output/terminal.js";

const COPY_HELP = `
It copies everything or nothing, and can be run again. The embedded store is
only read. Files, such as proofs, worktrees and the signing key, stay in the
home folder.

Examples:
  GATEWORK_DATABASE_URL=postgres://gatework@db.example.com/gatework gatework store copy`;

const RECOVER_HELP = `
It writes a new store beside the damaged one, which it leaves as it is, and
says how to put it in place. A run or session that has lost any of its events
is left out.

Examples:
  gatework store recover`;

type StoreFlags = OutputFlags & { from?: string };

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

async function formatRecovery({ from, to, recovered, damaged, left_out }: RecoveryReport): Promise<string[]> {
  const { shellQuote } = await import("../../workspace/command.js");
  const aside = shellQuote(join(dirname(to), "damaged"));
  return [
    `Recovered from ${from} into ${to}:`,
    ...Object.entries(recovered).map(
      ([name, amount]) =>
        `  ${name.padEnd(9)} ${amount}${damaged.some((table) => table === name) ? " (some are lost)" : ""}`,
    ),
    ...(left_out.length > 0 ? [`Left out, as they are not whole: ${left_out.join(", ")}`] : []),
    "To use the new store and keep the damaged one, stop Gatework and run:",
    `  mkdir ${aside} && mv ${shellQuote(from)}* ${aside} && mv ${shellQuote(to)} ${shellQuote(from)}`,
  ];
}

export function addStore(program: Command): void {
  const store = program.command("store").description("move the store to PostgreSQL, or recover it").helpCommand(false);
  const add = (name: string, description: string, help: string): Command =>
    addOutputFlags(
      store
        .command(name)
        .description(description)
        .option("--from <folder>", "the folder that has gatework.db (default: the home folder)")
        .addHelpText("after", help),
    );

  add("copy", "copy the embedded store into the database at GATEWORK_DATABASE_URL", COPY_HELP).action(
    async ({ from, json }: StoreFlags) => {
      const url = databaseUrl(process.env);
      if (!url) throw new ConfigurationError("Set GATEWORK_DATABASE_URL to the PostgreSQL database to copy into.");
      const { copyStore } = await import("../../store/copy/copy-store.js");
      const report = await copyStore(from ?? homeDirectory(process.env), url);
      if (json) printJson(report);
      else printResult(formatCopy(report));
    },
  );

  add("recover", "save what can still be read of a damaged embedded store", RECOVER_HELP).action(
    async ({ from, json }: StoreFlags) => {
      const { recoverStore } = await import("../../store/recover/recover-store.js");
      const report = await recoverStore(from ?? homeDirectory(process.env));
      if (json) printJson(report);
      else printResult(await formatRecovery(report));
    },
  );
}
