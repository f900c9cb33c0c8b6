import { type Command, InvalidArgumentError, Option } from "commander";
import { parseAge } from "../../core/duration.js";
import { EXIT } from "../exit-codes.js";
import { addOutputFlags, type OutputFlags } from "../flags.js";
import { printJson, printNote, printResult } from "../output/terminal.js";

const DAY_MS = 86_400_000;

const HELP = `
A run stays whole while it has uncommitted files or unmerged commits. One that
is running, queued or waiting always stays, as do findings, memories, schedules,
tickets and keys.

Examples:
  gatework prune --dry-run
  gatework prune --older-than 7d
  gatework prune --force <id>`;

interface PruneFlags extends OutputFlags {
  readonly olderThan: number;
  readonly dryRun?: boolean;
  readonly force?: true | string[];
  readonly proofs?: boolean;
}

function age(text: string): number {
  const ms = parseAge(text);
  if (ms === undefined) throw new InvalidArgumentError("Give a duration such as 12h or 30d.");
  return ms;
}

export function addPrune(program: Command): void {
  const command = program
    .command("prune")
    .description("remove old runs, sessions and worktrees")
    .addOption(
      new Option("--older-than <duration>", "how long since it was last used")
        .argParser(age)
        .default(30 * DAY_MS, "30d"),
    )
    .option("--dry-run", "say what would be removed, and remove nothing")
    .option("--force [id...]", "remove uncommitted and unmerged work too: all that is old, or that of these ids")
    .option("--proofs", "remove the proofs of removed runs too")
    .addHelpText("after", HELP);
  addOutputFlags(command).action(async ({ olderThan, dryRun: isDryRun, force, proofs, json }: PruneFlags) => {
    const { prune } = await import("../../client/prune/prune.js");
    const { runsIn } = await import("../../client/runs/report.js");
    const { formatPruning } = await import("../output/prune-report.js");
    const { store, home } = await runsIn();
    const before = Math.max(0, Date.now() - olderThan);
    const report = await prune({ store, home, env: process.env, before, isDryRun, force, withProofs: proofs });
    const { runs, sessions, leftovers } = report.removed;
    const seen = new Set([...runs, ...sessions, ...leftovers, ...report.kept.map(({ id }) => id)]);
    for (const id of Array.isArray(force) ? force.filter((one) => !seen.has(one)) : [])
      report.errors.push(`Nothing old has the id "${id}". Give the whole id, or a shorter --older-than.`);
    if (json) printJson(report);
    else printResult(formatPruning(report));
    for (const error of report.errors) printNote(error);
    if (report.errors.length > 0) process.exitCode = EXIT.failed;
  });
}
