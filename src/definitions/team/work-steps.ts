import type { WrittenStep } from "../../workflow/step-schemas.js";
import type { Phase } from "./phases.js";
import { headOf, type Translation, workerOf } from "./translation.js";

const EXEC_TIMEOUT = "2m";

/** A phase with a role is a prompt. Only a custom agent can be without one. */
export function agentSteps(phase: Phase, team: Translation): WrittenStep[] {
  const worker = workerOf(phase, team);
  const written =
    worker || phase.model === undefined ? phase.agentFields : { ...phase.agentFields, model: phase.model };
  const fields = Object.keys(written).length > 0 ? team.variables.inFields(written, phase) : undefined;
  return [{ ...headOf(phase, team), ...(worker ?? { uses: String(phase.agent) }), with: fields }];
}

export function execSteps(phase: Phase, team: Translation): WrittenStep[] {
  const run = (phase.commands ?? []).map(({ name, run, escalate_on_fail }, index) => ({
    name,
    run: team.variables.inText(run, phase, "commands", index, "run"),
    optional: !escalate_on_fail,
    timeout: phase.timeout ?? EXEC_TIMEOUT,
  }));
  if (run.length === 0)
    team.notes.refuse([...phase.place, "commands"], `phase "${phase.name}" runs nothing. Give it "commands".`);
  return [{ ...headOf(phase, team), run }];
}

export function subTeamSteps(phase: Phase, team: Translation): WrittenStep[] {
  const uses = phase.team && team.findTeam(phase.team);
  if (!uses) {
    const why = phase.team
      ? `there is no team "${phase.team}". Put its folder beside this team's or in .gatework/workflows, or give its path.`
      : `phase "${phase.name}" has "type: team". Name the team in "team".`;
    team.notes.refuse([...phase.place, "team"], why);
  }
  // A team's inputs are text, though YAML reads `count: 3` as a number.
  const inputs = Object.entries(phase.inputs ?? {}).map(([name, value]) => [
    name,
    typeof value === "number" || typeof value === "boolean" ? String(value) : value,
  ]);
  return [
    {
      ...headOf(phase, team),
      uses: uses ?? "",
      with: phase.inputs && team.variables.inFields(Object.fromEntries(inputs), phase, "inputs"),
      message: workerOf(phase, team)?.prompt,
    },
  ];
}
