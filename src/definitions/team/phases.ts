import { nearest, suggest } from "../../core/suggest.js";
import type { Notes } from "../../workflow/notes.js";
import { type Place, textIn } from "../../workflow/problems.js";
import { inMiddleDialect } from "./dialects.js";
import type { StepIds } from "./step-ids.js";
import { type PhaseFields, phaseSchema, type Team } from "./team-schema.js";

type PhaseKind = "agent" | "connector" | "custom" | "exec" | "gate" | "human" | "team";

export interface Phase extends PhaseFields {
  readonly kind: PhaseKind;
  /** Its name, made legal for a step. */
  readonly id: string;
  readonly place: Place;
  readonly isSupport: boolean;
  /** What a custom agent or a connector is handed, as it was written. */
  readonly agentFields: Readonly<Record<string, unknown>>;
}

/** By name, in the order of the file. */
export type Phases = ReadonlyMap<string, Phase>;

const MODEL_AGENTS = ["builtin", "cursor", "claude-code", "gemini", "codex", "claude-api", "openai-api", "gemini-api"];

const EVERY_PHASE = ["name", "description", "type", "depends_on", "notify"];
const KINDS: Readonly<Record<PhaseKind, { readonly noun: string; readonly keys: readonly string[] }>> = {
  agent: { noun: "a built-in agent's phase", keys: ["agent", "model", "role", "sources", "target_entries", "timeout"] },
  connector: { noun: "a connector's phase", keys: ["agent", "role", "timeout"] },
  custom: { noun: "a custom agent's phase", keys: ["agent", "model", "role"] },
  exec: { noun: "an exec phase", keys: ["agent", "commands", "timeout"] },
  gate: { noun: "a gate", keys: ["agent", "model", "role", "commands", "max_iterations", "timeout"] },
  human: { noun: "a human gate", keys: ["agent", "role", "commands", "max_iterations", "review"] },
  team: { noun: "a team phase", keys: ["team", "inputs", "role", "timeout"] },
};
/** These steer the run, so they are never taken for a custom agent's own fields, and nor is a slip for one. */
const STEERING = ["depends_on", "max_iterations"];

/** What a phase's `agent` stands for, if it is no built-in agent. A custom agent shadows a connector. */
export type FindAgent = (agent: string) => "custom" | "connector" | undefined;

/** Checks each phase against what its kind allows, and the names that join them. */
export function readPhases(team: Team, findAgent: FindAgent, ids: StepIds, notes: Notes): Phases {
  const written = (["phases", "support"] as const).flatMap((list) =>
    team.workflow[list].map((fields, index) => ({ fields, place: ["workflow", list, index], list })),
  );
  ids.reserve(written.map(({ fields }) => textIn(fields.name)));

  const phases = new Map<string, Phase>();
  for (const { fields, place, list } of written) {
    const phase = readPhase(fields, place, findAgent, notes);
    if (!phase) continue;
    if (phases.has(phase.name)) notes.refuse([...place, "name"], `two phases are named "${phase.name}". Rename one.`);
    phases.set(phase.name, { ...phase, place, id: ids.ofPhase(phase.name), isSupport: list === "support" });
  }
  for (const phase of notes.sound(phases).values()) checkLinks(phase, phases, notes);
  return notes.sound(phases);
}

function readPhase(
  written: Readonly<Record<string, unknown>>,
  place: Place,
  findAgent: FindAgent,
  notes: Notes,
): Omit<Phase, "id" | "place" | "isSupport"> | undefined {
  const refuse = (key: string, message: string): undefined => notes.refuse([...place, key], `${message}.`);
  const fields = inMiddleDialect(written, refuse);
  if (!fields) return undefined;

  const agent = typeof fields.agent === "string" ? fields.agent : "builtin";
  const found = findAgent(agent);
  if (found === "connector" && fields.type === "gate")
    return refuse("agent", `the connector "${agent}" cannot judge a gate. Give it a phase of its own`);
  const builtIn = found ? undefined : nearest(agent.normalize("NFKC"), [...MODEL_AGENTS, "exec", "hug"]);
  if (builtIn !== undefined && builtIn !== agent) {
    return notes.refuse([...place, "agent"], `there is no agent "${agent}". Did you mean "${builtIn}"?`);
  }
  if (builtIn === "hug" && fields.type !== "gate") return refuse("agent", '"agent: hug" needs "type: gate"');
  if (builtIn === "exec" && fields.type === "gate")
    return refuse("agent", 'a gate runs its commands itself. Remove "agent: exec"');

  const kind = found === "connector" && fields.type !== "team" ? found : kindOf(fields.type, builtIn);
  const { noun, keys } = KINDS[kind];
  const ours: [string, unknown][] = [];
  const theirs: [string, unknown][] = [];
  for (const [key, value] of Object.entries(fields)) {
    if (EVERY_PHASE.includes(key) || keys.includes(key)) ours.push([key, value]);
    else if ((kind === "custom" || kind === "connector") && key !== "team" && !nearest(key, STEERING))
      theirs.push([key, value]);
    else if (Object.hasOwn(phaseSchema.shape, key))
      refuse(key, `"${key}" does not apply to ${noun}. Remove it, or change the phase's "type" or "agent"`);
    else ours.push([key, value]);
  }
  const parsed = notes.parse(phaseSchema, Object.fromEntries(ours), place);
  return parsed && { ...parsed, kind, agentFields: Object.fromEntries(theirs) };
}

function kindOf(type: unknown, builtInAgent: string | undefined): PhaseKind {
  if (type === "team") return "team";
  if (type === "gate") return builtInAgent === "hug" ? "human" : "gate";
  if (builtInAgent === undefined) return "custom";
  return builtInAgent === "exec" ? "exec" : "agent";
}

function checkLinks({ name, type, depends_on, isSupport, place }: Phase, phases: Phases, notes: Notes): void {
  if (isSupport && type === "gate")
    notes.refuse([...place, "type"], 'a support phase cannot be a gate. Move it to "phases".');
  depends_on.forEach((other, index) => {
    const refuse = (why: string): undefined => notes.refuse([...place, "depends_on", index], `phase "${name}" ${why}`);
    if (isSupport) refuse('is a support phase, which runs when a gate routes to it. Remove "depends_on".');
    else if (!phases.has(other)) refuse(`depends on "${other}", which is no phase. ${suggest(other, phases.keys())}`);
    else if (phases.get(other)?.isSupport)
      refuse(`depends on "${other}", a support phase, which may never run. Depend on its gate.`);
  });
}

/** The phases that must finish before this one, nearest first. */
export function upstreamOf(phase: Pick<Phase, "depends_on">, phases: Phases): Phase[] {
  const names = new Set(phase.depends_on);
  for (const name of names) for (const next of phases.get(name)?.depends_on ?? []) names.add(next);
  return [...names].flatMap((name) => phases.get(name) ?? []);
}
