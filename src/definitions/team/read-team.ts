import { basename, join, relative, resolve } from "node:path";
import { connectorNames } from "../../connectors/catalog.js";
import { hashOf } from "../../core/hash.js";
import { isRecord } from "../../core/values.js";
import { Notes } from "../../workflow/notes.js";
import type { Place } from "../../workflow/problems.js";
import type { Workflow } from "../../workflow/schema.js";
import type { WrittenStep } from "../../workflow/step-schemas.js";
import { isWorkflowName, kindAt, ownFolders, type SearchPlaces, TEAM_FILES, teamFileIn } from "../find-workflow.js";
import type { YamlFile } from "../read-yaml.js";
import { awaitingDeliveries, connectorSteps, servedAgentSteps } from "./connector-steps.js";
import { isNewerDialect, withWorkflowKey } from "./dialects.js";
import { gateSteps, humanGateSteps, targetsOf } from "./gate-steps.js";
import { type FindAgent, type Phase, readPhases } from "./phases.js";
import { readRoles } from "./roles.js";
import { StepIds } from "./step-ids.js";
import { placeInTeam } from "./team-place.js";
import { type Team, teamSchema } from "./team-schema.js";
import type { Translation } from "./translation.js";
import { Variables } from "./variables.js";
import { agentSteps, execSteps, subTeamSteps } from "./work-steps.js";

interface Source extends YamlFile {
  readonly dir: string;
  readonly sha256: string;
  readonly warnings: readonly string[];
}

interface Translated {
  readonly step: WrittenStep;
  readonly phase: Phase;
}

const STEPS_OF: Readonly<Record<Phase["kind"], (phase: Phase, team: Translation) => WrittenStep[]>> = {
  agent: servedAgentSteps,
  connector: connectorSteps,
  custom: agentSteps,
  exec: execSteps,
  gate: gateSteps,
  human: humanGateSteps,
  team: subTeamSteps,
};

/** By its shape, or else by its name, so that a team.yml with a slip in it gets a team's messages. */
export function isTeam(value: unknown, file: string): boolean {
  const isNamedSo = TEAM_FILES.includes(basename(file));
  if (!isRecord(value)) return isNamedSo;
  if ("steps" in value) return false;
  return "phases" in value || (isRecord(value.workflow) && "phases" in value.workflow) || isNamedSo;
}

/** The same source as a workflow in our format, whose places still lead to the team's lines. Throws `DefinitionError`. */
export function readTeam(source: Source, places: SearchPlaces): Source {
  const { value, locate } = withWorkflowKey(source);
  const notes = new Notes(locate);
  const team = parseTeam(value, notes);
  const agentFolders = ownFolders("agents", places);
  const isCustom = (agent: string): boolean =>
    Object.hasOwn(team.agents, agent) || agentFolders.some((folder) => kindAt(join(folder, agent, "manifest.json")));
  const connectors = connectorNames(places);
  const findAgent: FindAgent = (agent) =>
    isCustom(agent) ? "custom" : connectors.includes(agent) ? "connector" : undefined;

  const ids = new StepIds();
  const phases = readPhases(team, findAgent, ids, notes);
  const roles = readRoles(phases, source.dir, places.cwd, notes);
  const variables = new Variables(
    team.inputs.map(({ name }) => name),
    phases,
    notes,
    isNewerDialect(source.value),
  );
  const findTeam = (reference: string): string | undefined => findSubTeam(reference, source.dir, places);
  const everyStep = [...phases.values()].flatMap((phase) =>
    STEPS_OF[phase.kind](phase, { phases, roles, variables, ids, notes, findTeam }).map((step) => ({ step, phase })),
  );
  const translated = withoutIdleSupport(awaitingDeliveries(notes.sound(everyStep)), notes);
  const everyPhase = { name: team.name, place: [], depends_on: [...phases.keys()], isSupport: false };
  const notify = team.notify && variables.inFields(team.notify, everyPhase, "notify");
  checkInputs(team, variables.usedInputs, notes);

  const roleFiles = [...roles.values()];
  const workflow = workflowOf(
    { ...team, notify },
    notes.sound(translated).map(({ step }) => step),
  );
  return {
    dir: source.dir,
    // Through JSON, to drop the keys that are undefined.
    value: JSON.parse(JSON.stringify(workflow)),
    locate: (place: Place) =>
      locate(
        placeInTeam(
          place,
          team,
          translated.map(({ phase }) => phase),
        ),
      ),
    sha256: hashOf([source, ...roleFiles].map(({ sha256 }) => sha256).join("\n")),
    warnings: [...new Set([source, ...roleFiles, notes].flatMap(({ warnings }) => warnings))],
  };
}

function parseTeam(value: unknown, notes: Notes): Team {
  const team = notes.sound(notes.parse(teamSchema, value, []));
  if (team.outputs !== undefined) notes.warn(["outputs"], '"outputs" only describes the team. Nothing checks them.');
  return team;
}

/** A workflow may not have a step that can never run, and a team may. */
function withoutIdleSupport(translated: readonly Translated[], notes: Notes): Translated[] {
  const called = new Set(translated.flatMap(({ step }) => targetsOf(step)));
  return translated.filter(({ phase }) => {
    const isIdle = phase.isSupport && !called.has(phase.id);
    if (isIdle)
      notes.warn(phase.place, `no gate can route to "${phase.name}", so it is left out. Give a gate a role file.`);
    return !isIdle;
  });
}

function checkInputs({ inputs }: Team, used: ReadonlySet<string>, notes: Notes): void {
  const seen = new Set<string>();
  inputs.forEach(({ name }, index) => {
    if (seen.has(name)) notes.refuse(["inputs", index], `two inputs are named "${name}". Remove one.`);
    if (!used.has(name))
      notes.refuse(
        ["inputs", index],
        `the input "${name}" is never used. Write $(inputs.${name}) in a phase or a role, or remove it.`,
      );
    seen.add(name);
  });
}

function workflowOf(
  { name, description, inputs, agents, tools, notify }: Team,
  steps: readonly WrittenStep[],
): Workflow {
  const specs = inputs.map(({ name, description }) => [name, { type: "string", description, required: true }] as const);
  return {
    name,
    description,
    inputs: specs.length > 0 ? Object.fromEntries(specs) : undefined,
    agents: Object.keys(agents).length > 0 ? agents : undefined,
    requires: tools.length > 0 ? tools : undefined,
    notify,
    steps,
  };
}

/** A path from the team's folder if the team is near, and otherwise its name without the `@scope/`. */
function findSubTeam(reference: string, dir: string, { cwd, home }: SearchPlaces): string | undefined {
  const name = reference.replace(/^@[^/]+\//, "");
  const isBare = !/[/.]/.test(name);
  const nearby = [resolve(dir, name), ...(isBare ? [resolve(dir, "..", name)] : [])];
  const path = nearby.find((path) => teamFileIn(path) ?? (!isBare && kindAt(path) === "file"));
  if (path !== undefined) return pathFrom(dir, path);
  return isBare && isWorkflowName(name, { cwd, home }) ? name : undefined;
}

/** A relative path that cannot be mistaken for a name. */
export function pathFrom(dir: string, path: string): string {
  const steps = relative(dir, path);
  return steps.startsWith("../") ? steps : `./${steps}`;
}
