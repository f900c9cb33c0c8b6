import { checkOptions, type Rule, type Rules, rule } from "../../core/check-options.js";
import { ConfigurationError } from "../../core/errors.js";
import { suggest } from "../../core/suggest.js";
import { isRecord } from "../../core/values.js";
import { NAME_RULE } from "../../store/store-options.js";
import { namespaceOf, type RegistryScope } from "../registry-scope.js";

/** A kind of subagent. */
export interface AgentDefinition {
  /** Tells the model when to use it. */
  description: string;
  /** Added to its system prompt. */
  prompt: string;
  /** Default: its parent's. It never gets one that its parent lacks. */
  tools?: readonly string[];
  disallowedTools?: readonly string[];
  /** Default, and with `inherit`: its parent's. */
  model?: string;
  /** Default: its parent's. */
  maxTurns?: number;
}

type Definitions = Readonly<Record<string, AgentDefinition>>;

export interface SubagentOptions {
  /** Kinds of subagent, by name. They shadow registered and built-in ones. */
  agents?: Definitions;
  /** How many levels of subagents there may be below this agent. Default: 2. */
  maxSubagentDepth?: number;
}

export const DEFAULT_DEPTH = 2;
const MAX_DEPTH = 10;
export const GENERAL_AGENT = "general-purpose";

const DEFINITION_RULES: Rules<AgentDefinition> = {
  description: rule.text,
  prompt: rule.string,
  tools: rule.strings,
  disallowedTools: rule.strings,
  model: rule.text,
  maxTurns: rule.count,
};

const AGENTS_RULE: Rule = [
  "an object of { description, prompt, tools?, disallowedTools?, model?, maxTurns? } by name",
  (value) => {
    for (const [name, definition] of isRecord(value) ? Object.entries(value) : []) {
      if (!NAME_RULE[1](name)) throw new ConfigurationError(`The name of the agent "${name}" must be ${NAME_RULE[0]}.`);
      checkOptions(`the agent "${name}"`, definition, DEFINITION_RULES, ["description", "prompt"]);
    }
    return isRecord(value);
  },
];

export const SUBAGENT_RULES: Rules<SubagentOptions> = {
  agents: AGENTS_RULE,
  maxSubagentDepth: [
    `a whole number from 0 to ${MAX_DEPTH}`,
    (value) => Number.isInteger(value) && (value as number) >= 0 && (value as number) <= MAX_DEPTH,
  ],
};

const READING = ["Read", "Glob", "Grep"];

const BUILT_IN: Definitions = {
  [GENERAL_AGENT]: { description: "any task, with your tools", prompt: "" },
  Explore: {
    description: "finds and explains code; read-only",
    tools: READING,
    prompt:
      "Your job is to find things out. Search widely first, under several likely names, and then read only what matters. " +
      "Answer the question that was asked, give a path and line for each claim, and say where you looked and found nothing.",
  },
  Plan: {
    description: "designs a change; read-only",
    tools: READING,
    prompt:
      "Your job is to design a change, not to make it. Read the code that it touches, its callers and its tests. Give " +
      "ordered steps that name files and functions, how each will be verified, and what you could not settle by reading.",
  },
};

const registered = new Map<string, Definitions>();

/** Offers kinds of subagent to every agent of this process in a namespace, in place of any of the same names. */
export function registerAgents(agents: Definitions, options: RegistryScope = {}): void {
  checkOptions("registerAgents()", { agents }, { agents: AGENTS_RULE }, ["agents"]);
  const namespace = namespaceOf("registerAgents()", options);
  registered.set(namespace, { ...registered.get(namespace), ...structuredClone(agents) });
}

/** Forgets those that were registered in a namespace. */
export function clearAgents(options: RegistryScope = {}): void {
  registered.delete(namespaceOf("clearAgents()", options));
}

interface Source {
  readonly namespace: string;
  readonly options: SubagentOptions;
}

export function definitionsFor({ namespace, options }: Source): Definitions {
  return { ...BUILT_IN, ...registered.get(namespace), ...options.agents };
}

export function findDefinition(name: string, source: Source): AgentDefinition {
  const all = definitionsFor(source);
  if (Object.hasOwn(all, name)) return all[name] as AgentDefinition;
  throw new ConfigurationError(`There is no kind of agent "${name}". ${suggest(name, Object.keys(all))}`);
}
