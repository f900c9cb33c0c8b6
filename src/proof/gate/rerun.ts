import type { Activity } from "../../core/activity.js";
import { Deadline } from "../../core/deadline.js";
import { formatDuration } from "../../core/duration.js";
import { childEnvironment, type Environment } from "../../core/environment.js";
import { hashOf } from "../../core/hash.js";
import type { Repository } from "../../workspace/git/repository.js";
import { sandboxProblem } from "../../workspace/sandbox/sandbox.js";
import type { GateEvidence } from "../evidence.js";
import { Bench } from "./bench.js";
import { compareTrials } from "./checks.js";
import { nameOf } from "./commands.js";

export interface Rerun {
  readonly repository: Repository;
  readonly evidence: GateEvidence;
  readonly baseTree: string;
  readonly home: string;
  readonly env: Environment;
  readonly signal: AbortSignal;
  readonly timeoutMs?: number;
  report(activity: Activity): void;
}

/** As long as a step has by default. */
const TIMEOUT_MS = 60 * 60_000;

/** Repeats a gate's deciding run, sandboxed if that one was and this machine can. As many tests must pass as then. */
export async function rerunGate({
  repository,
  evidence,
  baseTree,
  home,
  env: fullEnv,
  signal,
  timeoutMs = TIMEOUT_MS,
  report,
}: Rerun): Promise<{ passed: boolean; summary: string }> {
  const { definition, tree, commit } = evidence;
  if (tree === null) return { passed: false, summary: "The gate ran outside git, so there is no tree to run it on." };
  const env = childEnvironment(fullEnv);
  const problem = evidence.sandbox && (await sandboxProblem(env));
  if (problem) report({ kind: "message", text: `The gate had a sandbox, but is repeated without one. ${problem}` });
  const sandbox = evidence.sandbox && !problem ? { network: evidence.sandbox.network } : undefined;
  const bench = new Bench(definition, {
    dir: repository.root,
    git: { repository, base: { tree: baseTree } },
    home,
    env,
    sandbox,
  });
  const deadline = new Deadline(signal, timeoutMs);
  const watcher = {
    env,
    signal: deadline.signal,
    report,
    saveLog: async (text: string): Promise<string> => hashOf(text),
  };
  const trial = await bench.try({ tree, commit: commit ?? undefined }, watcher).finally(() => {
    deadline.dispose();
    return bench.close();
  });
  if (deadline.hasExpired)
    return {
      passed: false,
      summary: `It was stopped at the time limit of ${formatDuration(timeoutMs)}. Run its commands yourself.`,
    };

  const { failure } = compareTrials(trial, undefined);
  if (failure) return { passed: false, summary: `${failure.summary}\n${failure.details}`.trim() };
  for (const [at, { command, tests }] of evidence.commands.entries()) {
    const passed = trial.checks[at]?.report?.passed ?? 0;
    if (passed < (tests?.passed ?? 0))
      return {
        passed: false,
        summary: `${nameOf(command)} passed ${passed} tests, and the proof says ${tests?.passed}.`,
      };
  }
  return { passed: true, summary: `The checks passed again${problem ? ", without the sandbox that they had" : ""}.` };
}
