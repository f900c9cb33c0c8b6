import { count, headline } from "../../core/text.js";
import { failure } from "../../tools/built-in-tool.js";
import type { ToolDefinition } from "../../tools/tool.js";
import { agentTool } from "./agent-tool.js";
import { isMcpName } from "./tool-choice.js";
import { loadTools } from "./toolbox.js";

const DEFAULT_RESULTS = 5;
const MAX_RESULTS = 20;
/** A server with more tools than this is listed by its name alone. */
const MAX_LISTED = 25;

export const ToolSearchTool: ToolDefinition = agentTool<{ query: string; max_results?: number }>({
  name: "ToolSearch",
  description: 'Load more tools, by keywords or by name ("select:A,B"). They can be called from your next turn on.',
  properties: {
    query: { type: "string", minLength: 1 },
    max_results: { type: "integer", minimum: 1, maximum: MAX_RESULTS },
  },
  required: ["query"],
  isReadOnly: true,
  async call({ query, max_results = DEFAULT_RESULTS }, agent) {
    const { tools, deferred } = agent.toolbox;
    const all = [...tools.values()];
    const asked = query
      .replace(/^\s*select:/i, "")
      .split(/[\s,]+/)
      .filter(Boolean);
    const named = all.filter(({ name }) => asked.some((each) => each.toLowerCase() === name.toLowerCase()));
    const isByName = /^\s*select:/i.test(query) || named.length === asked.length;
    const waiting = all.filter(({ name }) => deferred.has(name));
    const found = isByName ? named : rank(waiting, query).slice(0, max_results);
    if (found.length === 0) return failure(`No tool matches. These can be loaded: ${listOf(waiting)}.`);

    await loadTools(agent, ...found.map(({ name }) => name));
    const missing = isByName
      ? asked.filter((each) => !found.some(({ name }) => name.toLowerCase() === each.toLowerCase()))
      : [];
    return [
      "You can now call:",
      ...found.map(({ name, description }) => `- ${name}: ${headline(description, 200)}`),
      ...missing.map((name) => `There is no tool "${name}".`),
    ].join("\n");
  },
});

export function toolSearchFor(deferred: readonly ToolDefinition[]): ToolDefinition {
  return { ...ToolSearchTool, description: `${ToolSearchTool.description} On offer: ${listOf(deferred)}.` };
}

function listOf(tools: readonly ToolDefinition[]): string {
  const groups = new Map<string, string[]>();
  for (const { name } of tools) {
    const server = isMcpName(name) ? name.split("__", 2).join("__") : "";
    groups.set(server, [...(groups.get(server) ?? []), name]);
  }
  return [...groups]
    .flatMap(([server, names]) =>
      server && names.length > MAX_LISTED ? `${server}__* (${count(names.length, "tool")})` : names,
    )
    .join(", ");
}

function wordsOf(text: string): string[] {
  const apart = text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").toLowerCase();
  return (apart.match(/[\p{L}\p{N}]+/gu) ?? []).map((word) => (word.length > 3 ? word.replace(/s$/, "") : word));
}

/** A word counts for more the fewer tools have it, and for twice as much in a name. */
function rank(tools: readonly ToolDefinition[], query: string): ToolDefinition[] {
  const entries = tools.map((tool) => ({
    tool,
    name: wordsOf(tool.name),
    text: wordsOf(tool.description),
    score: 0,
  }));
  for (const term of new Set(wordsOf(query))) {
    const matches = (word: string): boolean => (term.length > 3 ? word.includes(term) : word === term);
    const hits = entries.filter(({ name, text }) => name.some(matches) || text.some(matches));
    for (const hit of hits) hit.score += Math.log(1 + entries.length / hits.length) * (hit.name.some(matches) ? 2 : 1);
  }
  return entries
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ tool }) => tool);
}
