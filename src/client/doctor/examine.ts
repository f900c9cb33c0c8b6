import { SCHEMA_VERSION } from "../../agent/events.js";
import { AGENT_RULES, type AgentOptions, checkAgentOptions } from "../../agent/options.js";
import { withSettings } from "../../agent/settings.js";
import { keysGivenIn, resolvePlace } from "../../agent/setup.js";
import { checkOptions, type Rule } from "../../core/check-options.js";
import { Deadline } from "../../core/deadline.js";
import { formatDuration } from "../../core/duration.js";
import { keysIn } from "../../core/environment.js";
import { messageOf } from "../../core/errors.js";
import { redactor } from "../../core/redact.js";
import { once } from "../../core/values.js";
import { checkCatalog, checkModel, checkOptionsHold, checkSettings, checkTools } from "./agent-checks.js";
import { type Check, type DoctorCheck, type DoctorReport, type Finding, fail, type Subject } from "./check.js";
import { clusterChecks } from "./cluster-checks.js";
import { checkConnectors } from "./connector-check.js";
import { checkGit, checkNode, checkSandbox, checkStore } from "./machine-checks.js";
import { checkMcp } from "./mcp-check.js";
import { checkMemory } from "./memory-check.js";
import { checkSkills } from "./skill-checks.js";

/** In the order of the report. `options` tries everything together, so it comes after the checks of the parts. */
const CHECKS: readonly Check[] = [
  { name: "node", category: "system", run: () => checkNode(process.versions.node) },
  { name: "git", category: "system", run: checkGit },
  { name: "settings", category: "configuration", run: checkSettings },
  { name: "model", category: "provider", run: checkModel },
  { name: "catalog", category: "provider", run: checkCatalog },
  { name: "tools", category: "tools", run: checkTools },
  { name: "skills", category: "tools", run: checkSkills },
  { name: "mcp", category: "tools", run: checkMcp },
  { name: "connectors", category: "tools", run: checkConnectors },
  { name: "store", category: "storage", run: checkStore },
  { name: "memory", category: "storage", run: checkMemory },
  { name: "sandbox", category: "system", run: checkSandbox },
  { name: "options", category: "configuration", run: checkOptionsHold },
];

const CHECK_TIMEOUT_MS = 60_000;

const ANYTHING: Rule = ["anything", () => true];
const NAMES_ONLY = Object.fromEntries(Object.keys(AGENT_RULES).map((name) => [name, ANYTHING]));

export async function examine(options: AgentOptions): Promise<DoctorReport> {
  checkOptions("doctor()", options, NAMES_ONLY);
  try {
    checkAgentOptions(options);
  } catch (error) {
    // With a wrong value there is no telling which model, folder or store was meant.
    return reportOf([{ name: "options", category: "configuration", ...fail(messageOf(error)) }]);
  }

  const settings = once(() => withSettings(options));
  const settled = await Promise.resolve()
    .then(() => settings().options)
    .catch(() => options);
  const subject: Subject = { ...resolvePlace(settled), settings };
  const checks = await runChecks([...CHECKS, ...clusterChecks(subject.env)], subject, options.abortController?.signal);
  const redact = redactor(keysIn(subject.env, keysGivenIn(settled)));
  return reportOf(checks.map((check) => ({ ...check, message: redact(check.message) })));
}

/** One after another. A finding that an earlier check has made is left out. */
export async function runChecks(
  checks: readonly Check[],
  subject: Subject,
  signal?: AbortSignal,
): Promise<DoctorCheck[]> {
  const done: DoctorCheck[] = [];
  for (const check of checks) {
    const finding = await findingOf(check, subject, signal);
    if (!done.some(({ message }) => message === finding.message))
      done.push({ name: check.name, category: check.category, ...finding });
  }
  return done;
}

async function findingOf(check: Check, subject: Subject, signal?: AbortSignal): Promise<Finding> {
  const deadline = new Deadline(signal, CHECK_TIMEOUT_MS);
  try {
    deadline.signal.throwIfAborted();
    return await deadline.race(check.run(subject));
  } catch (error) {
    if (deadline.hasExpired)
      return fail(`The ${check.name} check took over ${formatDuration(CHECK_TIMEOUT_MS)}. Try it again.`);
    return fail(signal?.aborted ? "The checks were aborted before they were done." : messageOf(error));
  } finally {
    deadline.dispose();
  }
}

export function reportOf(checks: readonly DoctorCheck[]): DoctorReport {
  const worst = (["error", "warn"] as const).find((status) => checks.some((check) => check.status === status));
  return { schema_version: SCHEMA_VERSION, status: worst ?? "ok", checks };
}
