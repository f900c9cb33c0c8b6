import type { Notes } from "../../workflow/notes.js";
import type { TextFile } from "../read-text-file.js";
import type { Phase, Phases } from "./phases.js";
import type { StepIds } from "./step-ids.js";
import type { Variables } from "./variables.js";

/** What the translation of one phase can draw on. */
export interface Translation {
  readonly phases: Phases;
  readonly roles: ReadonlyMap<Phase, TextFile>;
  readonly variables: Variables;
  readonly ids: StepIds;
  readonly notes: Notes;
  /** What to write after `uses:` for a team, if it can be found. */
  findTeam(reference: string): string | undefined;
}

/** The keys that every step takes from its phase. Here and in each step, a key that is `undefined` is dropped later. */
export function headOf(
  phase: Phase,
  { phases, variables }: Translation,
): {
  id: string;
  description?: string;
  needs?: string[];
  on_demand?: true;
  timeout?: string;
  notify?: Phase["notify"];
} {
  const needs = phase.depends_on.flatMap((name) => phases.get(name)?.id ?? []);
  return {
    id: phase.id,
    description: phase.description,
    needs: needs.length > 0 ? needs : undefined,
    on_demand: phase.isSupport || undefined,
    timeout: phase.timeout,
    // A notification can read its own phase's handoff.
    notify:
      phase.notify &&
      variables.inFields(phase.notify, { ...phase, depends_on: [...phase.depends_on, phase.name] }, "notify"),
  };
}

/** A phase's role, agent and model, if it has a role. */
export function workerOf(
  phase: Phase,
  { roles, variables }: Translation,
): { agent?: string; model?: string; prompt: string } | undefined {
  const role = roles.get(phase);
  return (
    role && {
      agent: phase.agent && variables.inText(phase.agent, phase, "agent"),
      model: phase.model && variables.inText(phase.model, phase, "model"),
      prompt: variables.inRole(role, phase),
    }
  );
}
