import { isTestFile } from "../test-files.js";

export interface MakeView {
  /** What decides how the goals are made, by rule, variable or directive. */
  readonly settings: Record<string, string>;
  /** The shell text that they run, with variables filled in. */
  readonly recipes: readonly string[];
  /** Targets that a file of the same name would make "up to date". */
  readonly maskable: readonly string[];
}

interface Rule {
  readonly targets: string[];
  readonly needs: string;
  readonly recipe: string[];
}

const ASSIGNMENT = /^(?:(?:export|override)\s+)*([\w.-]+)\s*(?:[:?+!]|::)?=\s*(.*)$/;
const RULE = /^([^#=:]+?)\s*::?(?!=)([^;]*)(?:;(.*))?$/;
const REFERENCE = /\$[({]([\w.-]+)[)}:]/g;
const ALWAYS_READ = /^(SHELL|MAKE\w*|GNUMAKEFLAGS|PATH|VPATH|\.\w+|\w*(OPTIONS|OPTS|PATH|FLAGS))$/;
const BUILD_INPUT = /^[^-\s]\S*\.(c|cc|cpp|cxx|h|hpp|o|a|s|go|rs|java)$|^-[lLI]\S+$|^-pthread$/;

export function includesOf(makefile: string): string[] {
  return [...makefile.matchAll(/^ *[-s]?include\s+([^#\n]+)/gm)].flatMap(([, names = ""]) => wordsOf(names));
}

/** Reads the part of a Makefile, joined with its includes, that `goals` depend on. With no goals, the default one. */
export function viewMakefile(text: string, goals: readonly string[]): MakeView {
  const { rules, variables, directives } = parse(text);
  /** Make refuses a variable that refers to itself, except with `:=`, whose earlier value is among `values` already. */
  const expand = (source: string, within: readonly string[] = []): string =>
    source.replace(/\$[({]([\w.-]+)[)}]/g, (whole, name: string) => {
      if (within.includes(name)) return "";
      const values = variables.get(name)?.map((line) => ASSIGNMENT.exec(line)?.[2]);
      if (name === "MAKE") return "make";
      return values && within.length < 5 ? expand(values.join(" "), [...within, name]) : whole;
    });
  const targetsByRule = new Map(rules.map((rule) => [rule, wordsOf(expand(rule.targets.join(" ")))]));
  const targetsOf = (rule: Rule): string[] => targetsByRule.get(rule) ?? [];
  const first = rules.flatMap(targetsOf).find((target) => !/^\.|%/.test(target)) ?? "";
  const phony = new Set(
    rules.filter(({ targets }) => targets.includes(".PHONY")).flatMap(({ needs }) => wordsOf(expand(needs))),
  );
  const reached = new Set(goals.length > 0 ? goals : wordsOf(expand("$(.DEFAULT_GOAL)").replace(/^\$.*/, first)));
  const settings: Record<string, string> = { "the conditions and directives": directives.join("\n") };
  const recipes: string[] = [];
  const maskable: string[] = [];

  for (const target of rules.flatMap(targetsOf))
    if (/^\.(?!PHONY)[A-Z_]+$|^%$|^(GNU)?makefile$/i.test(target) && target !== ".PHONY") reached.add(target);
  for (const target of reached) {
    const own = rules.filter((rule) => targetsOf(rule).some((name) => fits(name, target)));
    if (own.length === 0) continue;
    const lines = own.flatMap(({ needs, recipe }) => [needs, ...recipe]);
    settings[`the rule for ${target}`] = `${lines.map(withoutBuildInputs).filter(Boolean).join("\n")}\n`;
    if (!phony.has(target)) maskable.push(target);
    else settings[`.PHONY: ${target}`] = "phony";
    for (const { needs, recipe } of own) {
      for (const need of wordsOf(withoutBuildInputs(expand(needs)))) reached.add(need);
      recipes.push(
        ...recipe.map((line) =>
          expand(line)
            .replace(/^[@+-]+/, "")
            .replaceAll("$$", "$"),
        ),
      );
    }
  }

  const referenced = (source: string): string[] => [...source.matchAll(REFERENCE)].map(([, name = ""]) => name);
  const names = new Set(referenced(Object.values(settings).join("\n")));
  for (const [name, lines] of variables) {
    if (ALWAYS_READ.test(name) || lines.some((line) => line.startsWith("export"))) names.add(name);
  }
  for (const name of names) {
    const lines = variables.get(name) ?? [];
    const value = lines
      .map((line) => withoutBuildInputs(ASSIGNMENT.exec(line)?.[2] ?? ""))
      .filter(Boolean)
      .join("\n");
    if (value) settings[`the variable ${name}`] = value;
    for (const other of referenced(value)) names.add(other);
  }
  return { settings, recipes, maskable };
}

function parse(text: string): { rules: Rule[]; variables: Map<string, string[]>; directives: string[] } {
  const rules: Rule[] = [];
  const variables = new Map<string, string[]>();
  const directives: string[] = [];
  let isInDefine = false;
  for (const raw of text.replaceAll("\\\n", " ").split("\n")) {
    const line = raw.startsWith("\t") ? raw.trim() : raw.replace(/#.*/, "").trim();
    if (line === "" || line.startsWith("#")) continue;
    if (/^((export|override)\s+)?define\b/.test(line)) isInDefine = true;
    const name = ASSIGNMENT.exec(line)?.[1];
    const [, targets, needs = "", inline] = RULE.exec(line) ?? [];
    if (isInDefine || /\$[({]eval\b/.test(line)) directives.push(line);
    else if (raw.startsWith("\t") && rules.length > 0) rules.at(-1)?.recipe.push(line);
    else if (name) variables.set(name, [...(variables.get(name) ?? []), line]);
    else if (targets && !/^(if|else|export)/.test(targets))
      rules.push({ targets: wordsOf(targets), needs, recipe: inline ? [inline] : [] });
    else directives.push(line);
    if (line === "endef") isInDefine = false;
  }
  return { rules, variables, directives };
}

function fits(pattern: string, target: string): boolean {
  const [start = "", end] = pattern.split("%");
  return end === undefined ? pattern === target : target.startsWith(start) && target.endsWith(end);
}

/** A build may gain or lose product sources and libraries. */
function withoutBuildInputs(line: string): string {
  return wordsOf(line)
    .filter((word) => !BUILD_INPUT.test(word) || isTestFile(word) || /test|check/i.test(word))
    .join(" ");
}

function wordsOf(text: string): string[] {
  return text.split(/\s+/).filter(Boolean);
}
