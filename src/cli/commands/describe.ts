import type { Command } from "commander";
import { ConfigurationError } from "../../core/errors.js";
import { DEFINITION_TYPES, type DefinitionType } from "../../review/definition.js";
import {
  addOutputFlags,
  addRegistryFlags,
  choiceOf,
  type OutputFlags,
  type RegistryFlags,
  registryOptionsOf,
} from "../flags.js";
import { plain, printJson, printResult, printWarnings } from "../output/terminal.js";

interface DescribeFlags extends OutputFlags, RegistryFlags {
  readonly type?: DefinitionType;
  readonly prompt?: boolean;
}

export function addDescribe(program: Command): void {
  const command = program
    .command("describe")
    .description("show a review definition's source, hashes and rubric")
    .argument("<name>", "name, name@range, or a file")
    .option("--type <kind>", "its kind, where several share the name", choiceOf(DEFINITION_TYPES))
    .option("--prompt", "print an agent's whole prompt")
    .addHelpText("after", "\nExamples:\n  gatework describe ship\n  gatework describe code-validator@^1 --prompt");
  addOutputFlags(addRegistryFlags(command)).action(describe);
}

async function describe(ref: string, flags: DescribeFlags): Promise<void> {
  const { openRegistry } = await import("../../client/registry/open-registry.js");
  const { describeDefinition } = await import("../../client/registry/discover.js");
  const { formatDefinition } = await import("../output/definitions.js");
  const found = await describeDefinition(openRegistry(registryOptionsOf(flags)), ref, flags.type);
  const { yaml: _, reviewer, ...facts } = found;
  if (flags.prompt && !reviewer) {
    const parts = found.references.map((reference) => reference.ref).join(", ");
    throw new ConfigurationError(
      `The ${found.type} "${found.name}" has no prompt of its own. Use --prompt on an agent${parts && `; this refers to ${parts}`}.`,
    );
  }
  const prompt = flags.prompt ? reviewer?.prompt : undefined;
  if (flags.json) return printJson({ ...facts, rubric: reviewer?.rubric, prompt });
  printResult(prompt === undefined ? formatDefinition(found) : [plain(prompt)]);
  printWarnings(found.warnings);
}
