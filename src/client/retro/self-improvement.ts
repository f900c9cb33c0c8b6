import type { AgentRunResult } from "../../agent/events.js";
import {
  IMPROVEMENT_RULES,
  improvementOf,
  type SelfImprovementConfig,
  type SelfImprovementResult,
} from "../../agent/improvement/options.js";
import { type AgentOptions, checkAgentOptions } from "../../agent/options.js";
import { keysGivenIn, resolvePlace } from "../../agent/setup.js";
import { checkOptions, type Rule } from "../../core/check-options.js";
import { keysIn } from "../../core/environment.js";
import { redactor } from "../../core/redact.js";
import { isRecord } from "../../core/values.js";
import { existingFolder } from "../../workspace/folder.js";
import { run as runAgent } from "../agent.js";
import { controllerFor } from "./controller-for.js";
import type { Retry } from "./improve.js";
import { type ImprovementCandidate, lessonsFrom } from "./lessons.js";

const RUN_RULE: Rule = [
  "a result of run() or agent.run()",
  (value) => isRecord(value) && Array.isArray(value.events) && isRecord(value.usage),
];

function settle(
  caller: string,
  run: AgentRunResult,
  given: boolean | SelfImprovementConfig,
  options: AgentOptions,
): { config: SelfImprovementConfig | undefined; secrets: string[] } {
  checkOptions(caller, { run, config: given }, { run: RUN_RULE, config: IMPROVEMENT_RULES.selfImprovement }, ["run"]);
  checkAgentOptions(options);
  const { env } = resolvePlace(options);
  return {
    config: improvementOf({ ...options, selfImprovement: given }, env),
    secrets: keysIn(env, keysGivenIn(options)),
  };
}

/** The lessons of a run, with nothing saved. `options` are those that the run had. */
export function extractRunImprovementCandidates(
  run: AgentRunResult,
  config: boolean | SelfImprovementConfig = true,
  options: AgentOptions = {},
): ImprovementCandidate[] {
  const settled = settle("extractRunImprovementCandidates()", run, config, options);
  return settled.config ? lessonsFrom(run, settled.config, options, settled.secrets) : [];
}

/** What the `selfImprovement` option does, for a run that is over. Each retry is a new agent with the run's `options`. */
export async function runSelfImprovement(
  run: AgentRunResult,
  config: boolean | SelfImprovementConfig = true,
  options: AgentOptions = {},
): Promise<SelfImprovementResult> {
  const { config: settled, secrets } = settle("runSelfImprovement()", run, config, options);
  if (!settled) return { savedMemories: [] };
  const own = { ...options, cwd: existingFolder(options.cwd ?? ".") };
  const retry: Retry = (prompt, limits, signal) => {
    const abortController = controllerFor(signal);
    return runAgent({
      prompt,
      options: { ...own, ...limits, abortController, outputFormat: undefined, selfImprovement: false },
    });
  };
  const { improve } = await import("./improve.js");
  const signal = options.abortController?.signal;
  return redactor(secrets)(await improve(run, settled, { options: own, secrets, signal, retry }));
}
