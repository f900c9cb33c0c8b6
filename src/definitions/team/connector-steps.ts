import type { WrittenStep } from "../../workflow/step-schemas.js";
import type { Phase } from "./phases.js";
import { headOf, type Translation, workerOf } from "./translation.js";
import { agentSteps } from "./work-steps.js";

type List = "sources" | "target_entries";
type Entry = Readonly<Record<string, unknown>>;

/** A connector that takes a role, as `mesh` does, has it as a field. */
export function connectorSteps(phase: Phase, team: Translation): WrittenStep[] {
  const fields = { ...team.variables.inFields(phase.agentFields, phase), role: workerOf(phase, team)?.prompt };
  return [{ ...headOf(phase, team), uses: String(phase.agent), with: fields }];
}

/** An agent's phase, after the steps that fetch its sources and before those that deliver its targets. */
export function servedAgentSteps(phase: Phase, team: Translation): WrittenStep[] {
  const { needs } = headOf(phase, team);
  const before = errandsOf(phase, "sources", team).map((step) => ({ ...step, needs }));
  const after = errandsOf(phase, "target_entries", team).map((step) => ({ ...step, needs: [phase.id] }));
  const all = [...(needs ?? []), ...before.map(({ id }) => id)];
  const own = agentSteps(phase, team).map((step) => ({ ...step, needs: all.length > 0 ? all : undefined }));
  return [...before, ...own, ...after];
}

/** A phase is over when its targets are delivered, so what needs it needs those steps too. */
export function awaitingDeliveries<Each extends { step: WrittenStep; phase: Phase }>(all: readonly Each[]): Each[] {
  const deliveries = all.filter(({ step, phase }) => phase.kind === "agent" && [step.needs].flat().includes(phase.id));
  return all.map((each) => {
    const needs = [each.step.needs ?? []].flat();
    const more = deliveries.filter(({ phase }) => phase !== each.phase && needs.includes(phase.id));
    if (more.length === 0) return each;
    return { ...each, step: { ...each.step, needs: [...needs, ...more.map(({ step }) => step.id)] } };
  });
}

/** One step for each connector that the list's entries call for. */
function errandsOf(phase: Phase, list: List, { variables, notes, ids }: Translation): WrittenStep[] {
  const byConnector = new Map<string, Entry[]>();
  for (const [index, { agent, ...entry }] of (phase[list] ?? []).entries()) {
    const refuse = (why: string): undefined => notes.refuse([...phase.place, list, index], why);
    const connector = typeof agent === "string" ? agent : connectorFor(entry);
    if (phase.isSupport) refuse(`a support phase is one step, so it cannot have "${list}". Give it a connector.`);
    else if (connector === undefined) refuse('this entry needs a connector. Give it one, as in "agent: jira".');
    else {
      const filled = variables.inFields(entry, phase, list, index);
      byConnector.set(connector, [...(byConnector.get(connector) ?? []), filled]);
    }
  }
  return [...byConnector].map(([uses, entries]) => ({
    id: ids.fresh(`${phase.id}-${list === "sources" ? "from" : "to"}-${uses}`),
    uses,
    with: { [list]: entries },
  }));
}

function connectorFor({ url, ref }: Entry): string | undefined {
  if (url !== undefined) return "curl";
  return typeof ref === "string" && ref.startsWith("s3://") ? "s3" : undefined;
}
