import { join, sep } from "node:path";
import type { Notes } from "../../workflow/notes.js";
import { kindAt } from "../find-workflow.js";
import { labelOf, MAX_DEFINITION_BYTES, readTextFile, type TextFile } from "../read-text-file.js";
import type { Phase, Phases } from "./phases.js";

/** The role file of each phase that has one. A role that a phase names, or cannot do without, must be there. */
export function readRoles(phases: Phases, dir: string, cwd: string, notes: Notes): Map<Phase, TextFile> {
  const folder = join(dir, "roles");
  const roles = new Map<Phase, TextFile>();
  let totalLength = 0;
  for (const phase of phases.values()) {
    // Of the connectors only mesh reads a role, so a file that merely has another's name is left alone.
    const hasNoUse = phase.kind === "connector" && phase.agent !== "mesh" && phase.role === undefined;
    if (phase.kind === "exec" || hasNoUse) continue;
    const refuse = (why: string): undefined => notes.refuse([...phase.place, "role"], `phase "${phase.name}" ${why}.`);
    const name = `${(phase.role ?? phase.name).replace(/\.md$/, "")}.md`;
    if (!join(folder, name).startsWith(folder + sep)) {
      refuse('has its role outside the team\'s "roles" folder. Move it there');
      continue;
    }
    // An accent in a file's name is one character or two, depending on the system that made the file.
    const spellings = [name, name.normalize("NFC"), name.normalize("NFD")];
    const file = spellings.map((spelling) => join(folder, spelling)).find((path) => kindAt(path) === "file");
    if (file === undefined) {
      if (phase.kind === "agent" || phase.role !== undefined) {
        refuse(`has no role file. Write its instructions in ${labelOf(join(folder, name), cwd)}`);
      }
      continue;
    }
    const role = readTextFile(file, cwd);
    if (!role.text.trim()) refuse(`has an empty role file. Write its instructions in ${role.label}`);
    totalLength += role.text.length;
    if (totalLength > MAX_DEFINITION_BYTES) {
      refuse("brings the team's roles to over 5 MB, which is the most for a definition. Shorten them");
      break;
    }
    roles.set(phase, role);
  }
  return notes.sound(roles);
}
