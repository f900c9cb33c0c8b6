import { checkOptions, oneOf, type Rule, type Rules, rule } from "../../core/check-options.js";
import { ConfigurationError } from "../../core/errors.js";
import { listOf } from "../../core/shape-rules.js";
import { namespaceOf, type RegistryScope } from "../registry-scope.js";
import { SKILL_NAME, SKILL_NAME_FORM, type Skill, type SkillDefinition } from "./skill.js";

const NAME: Rule = [SKILL_NAME_FORM, (value) => typeof value === "string" && SKILL_NAME.test(value)];
const FUNCTION: Rule = ["a function", (value) => typeof value === "function"];

const RULES: Rules<SkillDefinition> = {
  name: NAME,
  description: rule.text,
  whenToUse: rule.text,
  aliases: listOf(NAME),
  argumentHint: rule.text,
  userInvocable: rule.boolean,
  modelInvocable: rule.boolean,
  isEnabled: FUNCTION,
  context: oneOf(["inline", "fork"]),
  agent: rule.text,
  model: rule.text,
  allowedTools: listOf(["a tool's name", (value) => typeof value === "string" && /^[\w*-]+$/.test(value)]),
  getPrompt: FUNCTION,
};

const namespaces = new Map<string, Map<string, Skill>>();

/** Adds a skill for this process, in place of any of its name. Throws `ConfigurationError` for a wrong definition. */
export function registerSkill(definition: SkillDefinition, options: RegistryScope = {}): void {
  const namespace = namespaceOf("registerSkill()", options);
  checkOptions("a skill", definition, RULES, ["name", "description", "getPrompt"]);
  const { name, aliases, allowedTools } = definition;
  const misplaced = (["agent", "model", "allowedTools"] as const).find((key) => definition[key] !== undefined);
  if (misplaced && definition.context !== "fork")
    throw new ConfigurationError(
      `The skill "${name}" has ${misplaced}, which only a subagent can take. Add context: "fork", or remove ${misplaced}.`,
    );

  const skills = namespaces.get(namespace) ?? new Map<string, Skill>();
  for (const other of skills.values()) {
    const shared = namesOf(definition).find((each) => namesOf(other).includes(each));
    if (shared && other.name !== name)
      throw new ConfigurationError(`"${shared}" already stands for the skill "${other.name}". Choose another name.`);
  }
  const skill: Skill = {
    ...definition,
    ...(aliases && { aliases: [...aliases] }),
    ...(allowedTools && { allowedTools: [...allowedTools] }),
    // Bound, because a class's methods are not among its instance's own keys.
    ...(definition.isEnabled && { isEnabled: definition.isEnabled.bind(definition) }),
    getPrompt: definition.getPrompt.bind(definition),
    source: "registered",
    warnings: [],
  };
  namespaces.set(namespace, skills.set(name, Object.freeze(skill)));
}

/** Whether a skill of that name was registered. Bundled skills and those in files stay. */
export function unregisterSkill(name: string, options: RegistryScope = {}): boolean {
  const namespace = namespaceOf("unregisterSkill()", options);
  const wasThere = namespaces.get(namespace)?.delete(name) ?? false;
  if (namespaces.get(namespace)?.size === 0) namespaces.delete(namespace);
  return wasThere;
}

export function registeredSkills(namespace: string): Skill[] {
  return [...(namespaces.get(namespace)?.values() ?? [])];
}

function namesOf({ name, aliases = [] }: SkillDefinition): string[] {
  return [name, ...aliases];
}
