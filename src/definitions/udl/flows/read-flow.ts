import type * as z from "zod";
import type { DefinitionInterface, DefinitionType, ReadDefinition, Reference } from "../../../review/definition.js";
import type { YamlFile } from "../../read-yaml.js";
import { Report } from "../report.js";
import { checkCommand, commandSchema } from "./command.js";
import { checkPipeline, pipelineSchema } from "./pipeline.js";
import { reportOtherKeys } from "./schema-parts.js";
import { checkWorkflow, workflowSchema } from "./workflow.js";

type ReadFlow = Pick<ReadDefinition, "interface" | "definition" | "references" | "warnings">;

/** Throws `DefinitionError`. */
export function readFlow(type: Exclude<DefinitionType, "agent">, yaml: YamlFile): ReadFlow {
  function read<Definition extends { interface: DefinitionInterface }>(
    schema: z.ZodType<Definition>,
    check: (definition: Definition, report: Report) => Reference[],
  ): ReadFlow {
    const report = new Report(yaml);
    const written: unknown = Reflect.get(Object(yaml.value), type);
    reportOtherKeys(schema, written, [type], report);
    const definition = report.parse(schema, written, [type]);
    const named = check(definition, report).map(({ ref, types }) => [`${ref} ${types}`, { ref, types }] as const);
    const references = [...new Map(named).values()];
    return { interface: definition.interface, definition, references, warnings: report.finish() };
  }

  if (type === "command") return read(commandSchema, checkCommand);
  return type === "workflow" ? read(workflowSchema, checkWorkflow) : read(pipelineSchema, checkPipeline);
}
