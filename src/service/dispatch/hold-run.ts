import { join } from "node:path";
import { drawCharter } from "../../client/runs/charter.js";
import { equipRun } from "../../client/runs/equip.js";
import type { HeldRun } from "../../client/runs/execute.js";
import { settle } from "../../client/runs/operator.js";
import type { WorkflowOptions } from "../../client/runs/options.js";
import { holdCharter } from "../../client/runs/start.js";
import { newRunId } from "../../client/workflow.js";
import { ConfigurationError } from "../../core/errors.js";
import { headline } from "../../core/text.js";
import { renderWorkflowPrompt } from "../../definitions/contract/prompt.js";
import { stepsIn } from "../../workflow/plan.js";
import type { Charter, WorkspaceOpened } from "../../workflow/run-events.js";
import type { Repository } from "../../workspace/git/repository.js";
import { gitValue } from "../../workspace/git/run-git.js";
import { snapshotTree } from "../../workspace/git/snapshot.js";
import type { Assignment } from "./assignment.js";
import { goesToCluster } from "./cluster.js";
import type { Origin, Standing, TicketWorkspace } from "./ledger.js";
import { checkFit, type Terms } from "./terms/terms.js";
import type { Ticket } from "./trackers/tracker.js";
import { ensureRepository } from "./workspace/prepare.js";
import { settingsIn } from "./workspace/settings.js";

export const titleOf = ({ identifier, title }: Ticket): string => headline(`${identifier}: ${title}`, 200);

/** The prompt of the ticket's next attempt. */
export function taskFor(ticket: Ticket, { contract }: Terms, standing: Standing | undefined): string {
  const prompt = renderWorkflowPrompt(contract, { issue: ticket, attempt: standing?.runs || null });
  if (!standing?.origin) return prompt;
  const setback = standing.error === undefined ? "" : ` It did not pass: ${standing.error}`;
  return `${prompt}\n\nThis folder has the work of an earlier attempt, which is judged along with yours.${setback}`;
}

/**
 * Journals the ticket's next run. A run takes its base and its checks from the folder as it finds it, and on a retry
 * that is as an agent left it. So here they are the origin's, from the run's first event on.
 */
export async function holdAttempt(assignment: Assignment, workspace: TicketWorkspace, task: string): Promise<HeldRun> {
  const { ticket, claim, terms, runs } = assignment;
  const { origin: earlier } = claim.standing;
  const repository = await ensureRepository(workspace.dir, assignment);
  const options = optionsFor(assignment, workspace, task);
  const settled = settle(options);
  const isOnCluster = await goesToCluster(settled.env);
  const given = { ...settled, cluster: isOnCluster ? { remote: undefined } : undefined };
  const { charter: drawn, warnings } = await drawCharter(options, given).catch(inOwnWords);
  // The workflow's file is read anew for each run.
  checkFit(drawn.plan, terms.workflow.path);
  const { git, checks, setup } = drawn;
  const origin: Origin = earlier ?? {
    git,
    checks,
    setup,
    settings: settingsIn(workspace),
    tree: await baseOf(repository, workspace),
  };
  const charter: Charter = {
    ...drawn,
    ...(isOnCluster && { cluster: {} }),
    trigger: { kind: "dispatch", name: ticket.identifier },
    withheld: terms.withheld,
    git: origin.git,
    setup: terms.own.setup ?? drawn.plan.workflow.workspace.setup ?? origin.setup,
    // Set-up runs unconfined, so only on files that no agent has touched. A hook that made them installs for itself.
    setsUpWorkspace: !earlier && workspace.kind !== "found" && (workspace.kind === "worktree" || drawn.setsUpWorkspace),
  };
  const equipment = await equipRun(charter, given, isOnCluster ? [] : stepsIn(charter.plan));

  const id = newRunId();
  await claim.record({ type: "attempt.started", runId: id, origin });
  const opened: WorkspaceOpened = {
    type: "workspace.opened",
    dir: join(workspace.dir, origin.git?.prefix ?? ""),
    baseCommit: origin.git?.head,
    baseTree: origin.tree,
    isSandboxed: equipment.sandbox !== undefined,
  };
  return holdCharter(id, charter, { blobs: runs, equipment, warnings, opened });
}

/** Here the checks are named in the file, and not by a flag. */
function inOwnWords(cause: unknown): never {
  const flag = 'with --check "COMMAND"';
  if (!(cause instanceof ConfigurationError && cause.message.includes(flag))) throw cause;
  throw new ConfigurationError(cause.message.replace(flag, "in gatework.checks"), { cause });
}

/** What is uncommitted in a folder that was found may be an agent's. */
function baseOf(repository: Repository, { kind }: TicketWorkspace): Promise<string> {
  return kind === "found" ? gitValue(repository, ["rev-parse", "HEAD^{tree}"]) : snapshotTree(repository);
}

function optionsFor({ ticket, claim, terms }: Assignment, workspace: TicketWorkspace, task: string): WorkflowOptions {
  const { origin, runs } = claim.standing;
  const { identifier, title, url } = ticket;
  const offered = Object.entries({ ...terms.inputs, identifier, title, url, attempt: runs }).filter(
    ([name, value]) => terms.workflow.inputs.includes(name) && value !== undefined && value !== null,
  );
  return {
    ...terms.options,
    cwd: join(workspace.dir, workspace.prefix),
    workflow: terms.workflow.path,
    inputs: { ...Object.fromEntries(offered), ...terms.own.inputs, task },
    title: titleOf(ticket),
    checks: terms.own.checks ?? (origin?.checks.length ? origin.checks : undefined),
    setup: terms.own.setup ?? origin?.setup,
  };
}
