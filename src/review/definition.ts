import type { DegradationMarker } from "./result.js";

export const DEFINITION_TYPES = ["agent", "command", "workflow", "pipeline"] as const;
export type DefinitionType = (typeof DEFINITION_TYPES)[number];

export const AGENT_TYPES = ["validator", "executor", "analyst", "generator", "explorer", "forecaster"] as const;
export type AgentType = (typeof AGENT_TYPES)[number];

export interface DefinitionInterface {
  readonly name: string;
  readonly version: string;
  readonly displayName: string;
  readonly description: string;
  readonly domain: string;
  readonly agentType?: AgentType;
  readonly tools?: readonly string[];
  readonly tags?: readonly string[];
}

/** The lowest scores that pass and that warn. */
export interface Thresholds {
  readonly pass: number;
  readonly warn: number;
}

export interface Vocabulary {
  readonly positive: string;
  readonly negative: string;
  readonly conditional?: string;
}

export interface Criterion {
  readonly id: string;
  readonly name: string;
  readonly points: number;
}

export interface RubricCategory {
  readonly id: string;
  readonly name: string;
  /** The weights of a rubric add up to 100. */
  readonly weight: number;
  readonly criteria: readonly Criterion[];
}

/** What the engine scores and decides by. */
export interface Rubric {
  /** Empty for a reviewer that gives no score of its own. */
  readonly categories: readonly RubricCategory[];
  /** From `decisions` or `completion`, else the usual words for its type. */
  readonly vocabulary: Vocabulary;
  /** From a preset or a table. Absent if the definition has neither. */
  readonly thresholds?: Thresholds;
  /** Conditions that fail a review whatever its score. The model reports them by id, in `autoFailTriggered`. */
  readonly autoFail: readonly { readonly id: string; readonly name: string }[];
}

/** An agent definition, ready to run. It is plain JSON, and a run records it. */
export interface Reviewer {
  readonly name: string;
  readonly version: string;
  readonly agentType: AgentType;
  /** The whole system prompt. */
  readonly prompt: string;
  readonly hash: string;
  readonly promptHash: string;
  readonly rubric: Rubric;
  /** What it asks for beyond reading files. The operator decides whether it gets them. */
  readonly tools: readonly ("bash" | "web" | "mcp")[];
  readonly defaults: {
    readonly model?: string;
    readonly timeoutMs?: number;
    readonly maxTokens?: number;
    readonly temperature?: number;
  };
  /** Of the resolution phase. */
  readonly markers: readonly DegradationMarker[];
  readonly warnings: readonly string[];
}

/** A definition that another one names. */
export interface Reference {
  /** `name` or `name@range`. */
  readonly ref: string;
  /** The kinds that it may be, in order of preference. */
  readonly types: readonly DefinitionType[];
}

/** One file, read and checked. */
export interface ReadDefinition<Definition = unknown> {
  readonly type: DefinitionType;
  readonly interface: DefinitionInterface;
  /** What is under the root key, with its defaults filled in. */
  readonly definition: Definition;
  /** `sha256:<hex>` of the YAML, whatever its comments and key order. */
  readonly hash: string;
  /** @internal Set for an agent. */
  readonly reviewer?: Reviewer;
  readonly references: readonly Reference[];
  /** Each starts with its file and line, and names a field that is not acted on. */
  readonly warnings: readonly string[];
}

export interface ResolvedDefinition<Definition = unknown> extends ReadDefinition<Definition> {
  readonly name: string;
  readonly version: string;
  /** `local` is a folder or a file that the caller named. */
  readonly source: "local" | "project" | "home" | "bundled" | "server" | "git" | "http";
  /** A path or an address. */
  readonly location: string;
  readonly yaml: string;
  /** Of an agent's prompt, or of the prompts of a command's agents. */
  readonly promptHash?: string;
}

export interface Pins {
  expectedHash?: string;
  expectedPromptHash?: string;
}

/** Throws `ConfigurationError` for an unknown name, `DefinitionError` for a broken file and `IntegrityError` for a pin or lock that does not hold. */
export type Resolve = (ref: string, wanted?: Pins & Partial<Pick<Reference, "types">>) => Promise<ResolvedDefinition>;
