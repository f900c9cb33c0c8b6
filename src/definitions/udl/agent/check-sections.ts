import { nearest, suggest } from "../../../core/suggest.js";
import { isRecord } from "../../../core/values.js";
import type { AgentType } from "../../../review/definition.js";
import type { Report } from "../report.js";
import { isBlank } from "./prose.js";
import { agentInterfaceSchema, agentSchema, defaultsSchema, type ReviewerDefinition } from "./schema.js";

type Section = keyof ReviewerDefinition;

const OF_WORK = ["tasks", "completion", "rollback"] as const;

const SECTIONS: Readonly<Record<AgentType, { needs: readonly Section[]; forbids: readonly Section[] }>> = {
  validator: { needs: ["scoring", "decisions"], forbids: [...OF_WORK, "forecast"] },
  executor: { needs: ["tasks", "completion"], forbids: ["scoring", "decisions", "deductions", "forecast"] },
  analyst: { needs: ["process"], forbids: [...OF_WORK, "forecast"] },
  generator: { needs: ["tasks"], forbids: ["scoring", "deductions", "auto_fail", "forecast"] },
  explorer: {
    needs: ["mission"],
    forbids: ["scoring", "decisions", "deductions", "auto_fail", ...OF_WORK, "forecast"],
  },
  forecaster: { needs: ["mission", "process"], forbids: OF_WORK },
};

/** Refuses the sections that do not suit the agent's type. `written` is the agent as its file has it. */
export function checkSections(agent: ReviewerDefinition, written: Record<string, unknown>, report: Report): void {
  const type = agent.interface.agentType;
  const subject = `${/^[ae]/.test(type) ? "an" : "a"} ${type}`;
  for (const section of SECTIONS[type].needs.filter((name) => isBlank(agent[name]))) {
    const slip = section in written ? undefined : nearest(section, Object.keys(written));
    const advice = slip ? `Is "${slip}" a slip for it?` : 'Write one, or change "agentType".';
    report.refuse(["agent", slip ?? section], `${subject} needs a "${section}" section. ${advice}`);
  }
  for (const section of SECTIONS[type].forbids.filter((name) => name in written))
    report.refuse(["agent", section], `${subject} cannot have "${section}". Remove it, or change "agentType".`);

  const operations = agent.tasks?.operations ?? [];
  const ids = new Set(operations.map(({ id }) => id));
  for (const [index, { depends_on = [] }] of operations.entries()) {
    const place = ["agent", "tasks", "operations", index, "depends_on"];
    for (const id of depends_on.filter((each) => !ids.has(each)))
      report.refuse(place, `there is no operation "${id}". ${suggest(id, ids)}`);
  }
}

/** Warns of what an author would expect to change a run, and does not. */
export function warnOfUnused(agent: ReviewerDefinition, written: Record<string, unknown>, report: Report): void {
  report.unknownKeys(written, Object.keys(agentSchema.shape), ["agent"]);
  report.unknownKeys(agent.defaults, Object.keys(defaultsSchema.shape), ["agent", "defaults"]);

  const known = Object.keys(agentInterfaceSchema.shape);
  for (const key of isRecord(written.interface) ? Object.keys(written.interface) : []) {
    const place = ["agent", "interface", key];
    if (key === "triggers") report.unsupported(place, "A reviewer runs when it is asked for.");
    else if (key === "dependencies") report.unsupported(place, "Put reviewers in order with a workflow.");
    else if (nearest(key, known)) report.unknownKeys({ [key]: true }, known, ["agent", "interface"]);
  }

  if (agent.rollback !== undefined)
    report.unsupported(["agent", "rollback"], "Nothing is undone after a failure. Remove it.");
  if (agent.output?.schema !== undefined)
    report.unsupported(["agent", "output", "schema"], "Every reviewer replies with the same JSON.");
  if (agent.decisions && agent.completion?.vocabulary)
    report.unsupported(["agent", "completion", "vocabulary"], 'The words under "decisions" are used.');
  for (const [index, { detection }] of agent.auto_fail?.enabled ? agent.auto_fail.conditions.entries() : []) {
    if (detection?.method !== "pattern" && detection?.method !== "tool") continue;
    report.unsupported(
      ["agent", "auto_fail", "conditions", index, "detection", "method"],
      `The engine runs no ${detection.method}: the condition holds only if the model reports it.`,
    );
  }
}
