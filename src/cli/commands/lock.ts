import type { Command } from "commander";
import { EXIT } from "../exit-codes.js";
import { addOutputFlags, addRegistryFlags, type OutputFlags, type RegistryFlags, registryOptionsOf } from "../flags.js";
import { printJson, printResult, printWarnings } from "../output/terminal.js";

interface LockFlags extends OutputFlags, RegistryFlags {
  readonly check?: boolean;
  readonly update?: boolean;
}

const HELP = `
Commit .gatework/lock.json. While it exists, a definition that differs from it,
or is not in it, is refused.

Examples:
  gatework lock ship
  gatework lock --check
  gatework lock --update code-validator`;

export function addLock(program: Command): void {
  const command = program
    .command("lock")
    .description("pin review definitions, and all that they refer to")
    .argument("[names...]", "definitions to add (default: the project's own and those already locked, else validate)")
    .option("--check", "write nothing, and exit with 1 if the lockfile would change")
    .option("--update", "accept new versions and content of the named definitions, or of all")
    .addHelpText("after", HELP);
  addOutputFlags(addRegistryFlags(command)).action(async (names: string[], flags: LockFlags) => {
    const { openRegistry } = await import("../../client/registry/open-registry.js");
    const { lockDefinitions } = await import("../../client/registry/lock.js");
    const { formatLock } = await import("../output/definitions.js");
    const report = await lockDefinitions(openRegistry(registryOptionsOf(flags)), names, flags);
    if (report.status === "outdated") process.exitCode = EXIT.failed;
    if (flags.json) return printJson(report);
    printResult(formatLock(report));
    printWarnings(report.warnings);
  });
}
