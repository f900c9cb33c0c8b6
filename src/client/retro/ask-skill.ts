import type { AgentOptions } from "../../agent/options.js";
import { resolvePlace } from "../../agent/setup.js";
import { getAllSkills, getSkill } from "../../agent/skills/get-skills.js";
import { instructionsOf } from "../../agent/skills/instructions.js";
import { SKILL_TOOL } from "../../agent/skills/skill.js";
import { getToolsetTools } from "../../agent/toolbox/toolsets.js";
import { overlay } from "../../core/check-options.js";
import { ConfigurationError } from "../../core/errors.js";
import type { RetroEvaluatorContext } from "../../core/retro.js";
import {
  EVIDENCE_KINDS,
  RETRO_CONFIDENCES,
  RETRO_DIMENSIONS,
  RETRO_DISPOSITIONS,
  RETRO_SEVERITIES,
  type RetroDimension,
  type RetroFindingInput,
} from "../../core/retro.js";
import { suggest } from "../../core/suggest.js";
import { run } from "../agent.js";
import { controllerFor } from "./controller-for.js";
import { placeIn } from "./options.js";
import type { SkillRetroEvaluatorOptions } from "./skill-evaluator.js";

const DEFAULT_MAX_TURNS = 30;

const ROLE =
  "You are evaluating this project, and can only read it. Where the skill says to change or run something, report " +
  "what needs doing instead. Answer with findings, each with the files that show it. A strength worth keeping has " +
  'the disposition "preserve". An empty list says that you looked and found nothing wrong.';

function answerSchema(dimensions: readonly RetroDimension[]): Record<string, unknown> {
  const text = { type: "string" };
  const object = (properties: object, required: string[]): Record<string, unknown> => ({
    type: "object",
    properties,
    required,
    additionalProperties: false,
  });
  const evidence = object({ kind: { enum: [...EVIDENCE_KINDS] }, location: text, detail: text }, ["kind"]);
  const finding = {
    dimension: { enum: [...dimensions] },
    title: { ...text, pattern: "\\S" },
    rationale: text,
    severity: { enum: [...RETRO_SEVERITIES] },
    confidence: { enum: [...RETRO_CONFIDENCES] },
    disposition: { enum: [...RETRO_DISPOSITIONS] },
    evidence: { type: "array", items: evidence },
  };
  const findings = { type: "array", items: object(finding, ["dimension", "title", "rationale"]) };
  return object({ findings }, ["findings"]);
}

/** Throws unless the agent finishes with an answer that fits. */
export async function evaluateWithSkill(
  { skill: name, args = "", dimension, ...given }: SkillRetroEvaluatorOptions,
  context: RetroEvaluatorContext,
): Promise<RetroFindingInput[]> {
  const { target, signal } = context;
  const options = overlay<AgentOptions>({ ...placeIn(context), cwd: target.cwd, maxTurns: DEFAULT_MAX_TURNS }, given);
  const where = { ...placeIn(options), cwd: target.cwd, settingSources: options.settingSources };
  const skill = getSkill(name, where);
  if (!skill) {
    const names = getAllSkills(where).map((each) => each.name);
    throw new ConfigurationError(`There is no skill "${name}". ${suggest(name, names)}`);
  }
  if (skill.isEnabled?.() === false) throw new ConfigurationError(`The skill "${name}" is switched off.`);

  const { env } = resolvePlace(options);
  const { text, hasFiles } = await instructionsOf(skill, args, { ...where, env, abortSignal: signal });
  const readers = getToolsetTools(["repo-readonly"]).filter((tool) => skill.allowedTools?.includes(tool) ?? true);
  const abortController = controllerFor(signal);
  const result = await run({
    prompt: text,
    options: {
      ...options,
      abortController,
      allowedTools: hasFiles ? [...readers, SKILL_TOOL] : readers,
      appendSystemPrompt: ROLE,
      selfImprovement: false,
      outputFormat: { type: "json_schema", schema: answerSchema(dimension ? [dimension] : RETRO_DIMENSIONS) },
    },
  });
  if (result.is_error) throw new Error(`Its agent ended with ${result.subtype}. ${result.errors?.join(" ") ?? ""}`);
  return (result.structured_output as { findings: RetroFindingInput[] }).findings;
}
