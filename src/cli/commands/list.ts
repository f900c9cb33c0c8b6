import type { Command } from "commander";
import { DEFINITION_TYPES, type DefinitionType } from "../../review/definition.js";
import {
  addOutputFlags,
  addRegistryFlags,
  choiceOf,
  nonBlank,
  type OutputFlags,
  type RegistryFlags,
  registryOptionsOf,
} from "../flags.js";
import { printJson, printResult, printWarnings } from "../output/terminal.js";

interface ListFlags extends OutputFlags, RegistryFlags {
  readonly type?: DefinitionType;
  readonly domain?: string;
}

export function addList(program: Command): void {
  const command = program
    .command("list")
    .description("list review definitions and workflows")
    .option("--type <kind>", `only one kind: ${DEFINITION_TYPES.join(", ")}`, choiceOf(DEFINITION_TYPES))
    .option("--domain <domain>", "only one domain, such as software or security", nonBlank)
    .addHelpText("after", "\nExamples:\n  gatework list\n  gatework list --type agent --domain security --json");
  addOutputFlags(addRegistryFlags(command)).action(async ({ type, domain, json, ...flags }: ListFlags) => {
    const { openRegistry } = await import("../../client/registry/open-registry.js");
    const { listEverything } = await import("../../client/registry/discover.js");
    const { formatListing } = await import("../output/definitions.js");
    const listing = await listEverything(openRegistry(registryOptionsOf(flags)), { type, domain });
    if (json) return printJson(listing);
    printResult(formatListing(listing.definitions));
    const problems = listing.definitions.flatMap(({ problem }) => problem ?? []);
    printWarnings([...problems, ...listing.warnings]);
  });
}
