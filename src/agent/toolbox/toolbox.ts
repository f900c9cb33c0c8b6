import type { ToolSpec } from "../../core/messages.js";
import type { ToolDefinition } from "../../tools/tool.js";
import type { QueryContext } from "../context.js";
import { Note } from "../notes.js";

/** The deferred tools that the model has asked for. */
export const LOADED: Note<readonly string[]> = new Note("tools.loaded");

/** The tools of one query. */
export interface Toolbox {
  /** All that may be called, sorted by name. A deferred tool can be called before it is loaded. */
  readonly tools: ReadonlyMap<string, ToolDefinition>;
  /** The names of those that stay out of the prompt until they are loaded. */
  readonly deferred: ReadonlySet<string>;
  readonly servers: readonly { readonly name: string; readonly status: string }[];
}

export const EMPTY_TOOLBOX: Toolbox = { tools: new Map(), deferred: new Set(), servers: [] };

export function specOf({ name, description, inputSchema }: ToolSpec): ToolSpec {
  return { name, description, inputSchema };
}

/** What the model is told of. */
export function shownTools(agent: QueryContext): ToolSpec[] {
  const { tools, deferred } = agent.toolbox;
  const loaded = LOADED.read(agent) ?? [];
  return [...tools.values()].filter(({ name }) => !deferred.has(name) || loaded.includes(name)).map(specOf);
}

/** Shows the model these tools from its next turn on, if they are deferred. */
export async function loadTools(agent: QueryContext, ...names: string[]): Promise<void> {
  const loaded = LOADED.read(agent) ?? [];
  const fresh = names.filter((name) => agent.toolbox.deferred.has(name) && !loaded.includes(name));
  if (fresh.length > 0) await LOADED.write(agent, [...loaded, ...fresh]);
}
