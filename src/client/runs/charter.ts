import { overlay } from "../../core/check-options.js";
import { childEnvironment } from "../../core/environment.js";
import { ConfigurationError } from "../../core/errors.js";
import { redactor } from "../../core/redact.js";
import { count, headline } from "../../core/text.js";
import { type PlanTree, planTree } from "../../definitions/plan-tree.js";
import type { Reviewer } from "../../review/definition.js";
import { workerNames } from "../../steps/workers/find-worker.js";
import { type Plan, plansIn, stepsIn, subplanOf } from "../../workflow/plan.js";
import type { Charter } from "../../workflow/run-events.js";
import type { Workflow } from "../../workflow/schema.js";
import type { Step } from "../../workflow/step-schemas.js";
import { checkCarry } from "../../workspace/git/carry.js";
import { findRepository, type Repository, uncommittedPaths } from "../../workspace/git/repository.js";
import { findCommands } from "./commands.js";
import { type Given, planningFor, settle } from "./operator.js";
import { type RunOptions, recordable, type WorkflowOptions } from "./options.js";
import { reviewersFor } from "./reviewers.js";

/** What a translated review brings along for its steps to use, by name. */
export interface Bundle {
  readonly workflows: Readonly<Record<string, Workflow>>;
  readonly reviewers: Readonly<Record<string, Reviewer>>;
}

const NO_CLUSTER = '"runs_on" routes steps on a cluster. There is none here, so this machine does them all.';

const takesAgent = (step: Step): boolean => "prompt" in step || ("gate" in step && Boolean(step.gate.judge));
const takesChecks = (step: Step): boolean => "gate" in step && !step.gate.run;

/** For options that stand for every workflow of a server: one that has no use for an agent or checks is not refused. */
export function withoutUnused(options: WorkflowOptions): WorkflowOptions {
  const { workflow, inputs = {}, agent, checks } = options;
  if (agent === undefined && checks === undefined) return options;
  const steps = stepsIn(planTree(workflow, { values: inputs }, planningFor(settle(options))).plan);
  return {
    ...options,
    agent: steps.some(takesAgent) ? agent : undefined,
    checks: steps.some(takesChecks) ? checks : undefined,
  };
}

/** Reads the workflow and the project, and fixes what the run will be judged by. It creates nothing. */
export async function drawCharter(
  options: WorkflowOptions,
  given: Given,
  bundle?: Bundle,
  tree: PlanTree = planTree(
    options.workflow,
    { values: options.inputs ?? {} },
    { ...planningFor(given), inline: bundle?.workflows },
  ),
): Promise<{ charter: Charter; warnings: string[] }> {
  const { cwd, secrets } = given;
  const env = childEnvironment(given.env, secrets);
  const plan = withLimits(tree.plan, options);
  const { name, workspace } = plan.workflow;
  const steps = stepsIn(plan);
  const gates = steps.filter((step) => "gate" in step);
  const isWorktree = workspace.kind === "worktree";
  const isApart = steps.some((step) => "workspace" in step && step.workspace === "worktree");

  const hasReviews = steps.some((step) => "prompt" in step && step.review);
  const hasAgents = steps.some(takesAgent);
  if (options.agent !== undefined && !hasAgents)
    throw new ConfigurationError(`"${name}" has no step for an agent, so it has no use for one.`);
  if (options.message !== undefined && !hasAgents && !JSON.stringify(plan).includes("run.message")) {
    throw new ConfigurationError(`"${name}" has no agent to give the message to, and never reads run.message.`);
  }
  const usesChecks = steps.some(takesChecks);
  if (options.checks && !usesChecks) {
    throw new ConfigurationError(
      `No gate in "${name}" would run the checks that you gave. Only a gate without "run" does.`,
    );
  }

  // Steps that only run commands or the caller's functions, and reviews, have no use for a tree, so none is taken.
  const mayTravel = given.cluster?.remote !== undefined;
  const usesGit =
    mayTravel ||
    isWorktree ||
    isApart ||
    (!bundle &&
      steps.some((step) => !("run" in step || ("uses" in step && Object.hasOwn(options.runners ?? {}, step.uses)))));
  const repository = usesGit ? await findRepository(cwd, env) : undefined;
  requireRepository(name, cwd, repository, {
    isWorktree,
    isNeeded: isApart || hasReviews || gates.some(({ gate }) => gate.require_change || gate.protect.length > 0),
  });
  const stated = options.setup ?? workspace.setup;
  const isCheckedOut = isWorktree || (mayTravel && repository !== undefined);
  const { setup, checks, prefix } = await findCommands(
    {
      setup: stated ?? (isCheckedOut || isApart || gates.length > 0 ? undefined : []),
      checks: options.checks ?? (usesChecks ? undefined : []),
    },
    { repository, cwd, isCommitted: isWorktree, env },
  );
  if (repository?.head) await checkCarry(repository, repository.root, repository.head, workspace.carry ?? []);
  else if (workspace.carry?.length)
    throw new ConfigurationError('"carry" needs a worktree or a gate, in a repository that has a commit.');

  const charter: Charter = {
    plan,
    definition: { source: tree.source, sha256: tree.sha256 },
    title: titleOf(redactor(secrets)(options.title ?? workspace.title ?? options.message ?? "")),
    inputs: tree.inputs,
    message: options.message,
    isDryRun: options.dryRun || undefined,
    cwd,
    git: repository && { prefix, head: repository.head },
    setup,
    // Nothing is installed in the user's own folder unless they ask for it, and gates have checkouts of their own.
    setsUpWorkspace: (isCheckedOut || stated !== undefined) && (!repository || steps.length > gates.length),
    checks,
    reviewers: bundle?.reviewers ?? (await reviewersIn(plan, given)),
    ...recordable({ ...options, permissionMode: given.agentOptions.permissionMode }),
  };
  return {
    charter,
    warnings: [
      ...tree.warnings,
      ...(!given.cluster && steps.some((step) => step.runs_on) ? [NO_CLUSTER] : []),
      ...(isWorktree && repository ? await warnOfUncommitted(repository) : []),
    ],
  };
}

async function reviewersIn(plan: Plan, given: Given): Promise<Charter["reviewers"]> {
  const { findReviewer } = reviewersFor(given);
  const used = plansIn(plan).flatMap((each) => {
    const taken = workerNames({ agents: each.workflow.agents, dir: each.dir }, given.operator);
    const names = each.workflow.steps.flatMap((step) => ("uses" in step && !subplanOf(each, step.id) ? step.uses : []));
    return names.filter((name) => !taken.includes(name) && !Object.hasOwn(given.run.runners ?? {}, name));
  });
  const found = await Promise.all([...new Set(used)].map(async (ref) => [ref, await findReviewer(ref)] as const));
  return found.length > 0 ? Object.fromEntries(found.filter(([, reviewer]) => reviewer)) : undefined;
}

export function withLimits(
  plan: Plan,
  { maxBudgetUsd: usd, maxBudgetTokens: tokens, timeout: time }: RunOptions,
): Plan {
  const budget = overlay(plan.workflow.budget, {
    usd,
    tokens,
    time,
    unknown_price: usd === undefined ? undefined : "refuse",
  });
  return { ...plan, workflow: { ...plan.workflow, budget } };
}

/** The text is often a whole Markdown issue, whose title follows any front matter. */
function titleOf(text: string): string {
  return headline(text.replace(/^---\r?\n.*?\n---\r?\n/s, "").replace(/^\s*#+ /, ""), 72);
}

function requireRepository(
  name: string,
  cwd: string,
  repository: Repository | undefined,
  { isWorktree, isNeeded }: { isWorktree: boolean; isNeeded: boolean },
): void {
  if (!repository && (isWorktree || isNeeded)) {
    throw new ConfigurationError(
      `${cwd} is not a git repository, and "${name}" needs one. Run it inside a repository, or make one with \`git init\` and commit.`,
    );
  }
  if (isWorktree && !repository?.head) {
    throw new ConfigurationError(
      `This repository has no commits, and "${name}" starts from the last one. Commit your files first.`,
    );
  }
}

/** Workflows are read from the user's own folder, so one that is not committed is not left out. */
const READ_IN_PLACE = /(^|\/)\.gatework\/(workflows\/[^/]+\.ya?ml$|workflow\.schema\.json$)/;

async function warnOfUncommitted(repository: Repository): Promise<string[]> {
  const paths = (await uncommittedPaths(repository)).filter((path) => !READ_IN_PLACE.test(path));
  if (paths.length === 0) return [];
  const names = `${paths.slice(0, 3).join(", ")}${paths.length > 3 ? ", …" : ""}`;
  return [
    `Uncommitted work in ${count(paths.length, "file")} is left out (${names}): the run starts from your last commit.`,
  ];
}
