import { suggest } from "../../../core/suggest.js";
import type { ReadDefinition, Reviewer } from "../../../review/definition.js";
import type { YamlFile } from "../../read-yaml.js";
import { textHash } from "../hash.js";
import type { Report } from "../report.js";
import { checkSections, warnOfUnused } from "./check-sections.js";
import { composePrompt } from "./prompt.js";
import { rubricOf } from "./rubric.js";
import { agentSchema, type ReviewerDefinition } from "./schema.js";

const TOOL_NAMES = ["Read", "Grep", "Glob", "Bash", "Web", "MCP"];
const ON_REQUEST = ["bash", "web", "mcp"] as const;

/** Reads a file whose root key is `agent`. Throws `DefinitionError`. */
export function readAgent(
  yaml: YamlFile,
  hash: string,
  report: Report,
): Omit<ReadDefinition<ReviewerDefinition>, "type" | "hash"> {
  const written = (yaml.value as { agent: Record<string, unknown> }).agent;
  const agent = report.parse(agentSchema, written, ["agent"]);
  checkSections(agent, written, report);
  warnOfUnused(agent, written, report);
  const rubric = rubricOf(agent, report);
  const tools = toolsOf(agent, report);
  const warnings = report.finish();

  const { name, version, agentType } = agent.interface;
  const { model, timeout, max_tokens, temperature } = agent.defaults;
  const prompt = composePrompt(agent, rubric);
  const reviewer: Reviewer = {
    name,
    version,
    agentType,
    prompt,
    hash,
    promptHash: textHash(prompt),
    rubric,
    tools,
    defaults: {
      ...(model && { model }),
      ...(timeout && { timeoutMs: timeout }),
      ...(max_tokens && { maxTokens: max_tokens }),
      ...(temperature !== undefined && { temperature }),
    },
    markers: [],
    warnings,
  };
  return { interface: agent.interface, definition: agent, reviewer, references: [], warnings };
}

function toolsOf({ interface: { tools = [] } }: ReviewerDefinition, report: Report): Reviewer["tools"] {
  const asked = tools.map((name) => name.toLowerCase());
  for (const [index, name] of tools.entries()) {
    if (TOOL_NAMES.some((known) => known.toLowerCase() === asked[index])) continue;
    const message = `a reviewer cannot be given the tool "${name}", so this one runs without it.`;
    report.warn(["agent", "interface", "tools", index], `${message} ${suggest(name, TOOL_NAMES)}`);
  }
  return ON_REQUEST.filter((name) => asked.includes(name));
}
