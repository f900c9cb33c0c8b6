import type { Project } from "./project.js";

/** In the order that make looks for them. */
export const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];

/** The targets of a rule, as opposed to a recipe, a comment or an assignment such as `test := 1`. */
const RULE = /^([^\t\n#:=][^\n#:=]*):(?!:{0,2}=)/gm;

export async function detectMake(project: Project): Promise<string[]> {
  const targets = await makeTargets(project);
  const command = targets.get("test") ?? targets.get("check");
  return command ? [command] : [];
}

/** The command for each target that has a plain name, as opposed to a pattern or a file. */
export async function makeTargets(project: Project): Promise<Map<string, string>> {
  const makefile = MAKEFILES.find((name) => project.has(name));
  const text = makefile ? (await project.text(makefile)).replaceAll("\\\n", " ") : "";
  const targets = [...text.matchAll(RULE)].flatMap(([, names = ""]) => names.split(/\s+/));
  const commandFor = (target: string): string => {
    // Beside a folder of the same name, a target that is not phony is "up to date" and passes without running.
    const isShadowed = project.has(target) || project.hasFolder(target);
    const isPhony = new RegExp(`^\\.PHONY\\s*:(.*[ \\t])?${target}(\\s|$)`, "m").test(text);
    return `make ${isShadowed && !isPhony ? "-B " : ""}${target}`;
  };
  return new Map(targets.filter((target) => /^\w[\w-]*$/.test(target)).map((target) => [target, commandFor(target)]));
}
