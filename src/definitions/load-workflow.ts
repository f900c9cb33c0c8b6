import { dirname, parse } from "node:path";
import { DefinitionError } from "../core/errors.js";
import { hashOf } from "../core/hash.js";
import { flawIn } from "../workflow/plain-json.js";
import type { Definition } from "../workflow/plan.js";
import type { Place } from "../workflow/problems.js";
import type { Workflow } from "../workflow/schema.js";
import { findWorkflow, type SearchPlaces } from "./find-workflow.js";
import { readTextFile } from "./read-text-file.js";
import { readYaml } from "./read-yaml.js";
import { isTeam, readTeam } from "./team/read-team.js";
import { isReviewDefinition } from "./udl/is-review-definition.js";

export interface LoadedDefinition extends Definition {
  /** What it was written as. `value` is in our format either way. */
  readonly format: "workflow" | "team";
  /** Of the file's bytes, with a team's role files; or of the object as JSON. */
  readonly sha256: string;
  /** Absolute. An object has none. */
  readonly file: string | undefined;
  /** Where its relative paths start: the file's folder, or the working folder for an object. */
  readonly dir: string;
  readonly warnings: readonly string[];
}

/** A step's variables and a sub-team's inputs are text, so a version such as 3.10 must not become 3.1. */
const TEXT_FIELDS = /^(steps\.\d+\.env|(workflow\.)?(phases|support)\.\d+\.(team_)?inputs)\.[^.]+$/;

/** Reads a workflow that is given by name, by path or as an object. It is checked later, when it is planned. */
export function loadWorkflow(workflow: string | Workflow, places: SearchPlaces): LoadedDefinition {
  if (typeof workflow !== "string") {
    const flaw = flawIn(workflow);
    if (flaw) throw new DefinitionError([`${describePlace(flaw.place.slice(0, 8))}: this ${flaw.message}`]);
    const json = JSON.stringify(workflow);
    const origin = { format: "workflow", file: undefined, dir: places.cwd } as const;
    return {
      ...origin,
      value: JSON.parse(json),
      name: "workflow",
      locate: describePlace,
      sha256: hashOf(json),
      warnings: [],
    };
  }
  const file = findWorkflow(workflow, places);
  const { text, label, sha256, warnings } = readTextFile(file, places.cwd);
  const written = {
    ...readYaml(text, label, TEXT_FIELDS),
    name: parse(file).name,
    sha256,
    file,
    dir: dirname(file),
    warnings,
  };
  if (isReviewDefinition(written.value))
    throw new DefinitionError([
      `${written.locate([])}: this defines a review, not steps to run. Use: gatework review --agent ${label}`,
    ]);
  if (!isTeam(written.value, file)) return { ...written, format: "workflow" };
  return { ...written, ...readTeam(written, places), format: "team" };
}

function describePlace(place: Place): string {
  return `workflow${place.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`)).join("")}`;
}
