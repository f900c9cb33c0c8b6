import { DefinitionError } from "../../core/errors.js";
import { suggest } from "../../core/suggest.js";
import { isRecord } from "../../core/values.js";
import { DEFINITION_TYPES, type DefinitionType, type ReadDefinition } from "../../review/definition.js";
import { readYaml, type YamlFile } from "../read-yaml.js";
import { readAgent } from "./agent/read-agent.js";
import { readFlow } from "./flows/read-flow.js";
import { yamlHash } from "./hash.js";
import { Report } from "./report.js";

export { isReviewDefinition } from "./is-review-definition.js";

/** Reads an agent, a command, a workflow or a pipeline. `label` is its name in messages. Throws `DefinitionError`. */
export function readDefinition(text: string, label: string): ReadDefinition {
  const yaml = readYaml(text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n"), label);
  const type = typeOf(yaml);
  const hash = yamlHash(yaml.value);
  const report = new Report(yaml);
  report.unknownKeys(yaml.value, [type, "$schema"], []);
  if (type === "agent") return { type, hash, ...readAgent(yaml, hash, report) };
  const flow = readFlow(type, yaml);
  return { type, hash, ...flow, warnings: [...report.finish(), ...flow.warnings] };
}

function typeOf({ value, locate }: YamlFile): DefinitionType {
  const keys = isRecord(value) ? Object.keys(value) : [];
  const [type, second] = keys.flatMap((key) => DEFINITION_TYPES.filter((known) => known === key));
  if (second)
    throw new DefinitionError([`${locate([second])}: a file holds one definition. Move "${second}" to its own file.`]);
  if (type) return type;
  const [first] = keys;
  throw new DefinitionError([
    first === undefined
      ? `${locate([])}: this holds no definition. Start it with "agent:", "command:", "workflow:" or "pipeline:".`
      : `${locate([first])}: a review definition cannot start with "${first}". ${suggest(first, DEFINITION_TYPES)}`,
  ]);
}
