// team.yml has three dialects. The reader knows the middle one, and the other two are rewritten to it here.
import { isRecord } from "../../core/values.js";
import type { Place } from "../../workflow/problems.js";
import type { YamlFile } from "../read-yaml.js";

type Fields = Readonly<Record<string, unknown>>;

/** The newer dialect has its phases at the top. */
export function isNewerDialect(value: unknown): value is Fields {
  return isRecord(value) && "phases" in value && !("workflow" in value);
}

/** The file with its phases under `workflow`. Places still lead to their lines. */
export function withWorkflowKey({ value, locate }: YamlFile): YamlFile {
  if (!isNewerDialect(value)) return { value, locate };
  const { phases, support, ...top } = value;
  return {
    value: { ...top, workflow: { phases, support } },
    locate: (place: Place) => locate(place[0] === "workflow" ? place.slice(1) : place),
  };
}

/** A phase's fields in the middle dialect. `refuse` is given the key at fault. */
export function inMiddleDialect(
  fields: Fields,
  refuse: (key: string, message: string) => undefined,
): Fields | undefined {
  const { type, agent = type, commands } = fields;
  if ("when" in fields)
    return refuse("when", '"when" is not supported. Remove it, run `gatework convert`, and give the step an "if"');
  if (type === "pull" || type === "push") {
    const list = type === "pull" ? "sources" : "target_entries";
    return refuse("type", `"type: ${type}" is not supported. Name a connector in "agent", and give it "${list}"`);
  }
  if (type === "exec" || type === "hug") {
    if (agent !== type) return refuse("agent", `"agent" does not apply to "type: ${type}". Remove it`);
    if (type === "hug") return { ...fields, type: "gate", agent };
    // In the older dialect a command escalates unless it says otherwise.
    const escalating = (command: unknown): unknown =>
      isRecord(command) ? { escalate_on_fail: true, ...command } : command;
    return {
      ...fields,
      type: "standard",
      agent,
      commands: Array.isArray(commands) ? commands.map(escalating) : commands,
    };
  }
  if (!("team_inputs" in fields)) return fields;
  const { team_inputs: inputs, ...rest } = fields;
  if (type === "team" && !("inputs" in rest)) return { ...rest, inputs };
  return refuse("team_inputs", '"team_inputs" applies only to "type: team", in place of "inputs". Remove it');
}
