import { adviseOn } from "../../core/errors.js";
import { finalGates } from "../../proof/attest/proof-status.js";
import { draftReport, writeProof } from "../../proof/attest/write-proof.js";
import type { GateEvidence, GateVerdict, RunFacts } from "../../proof/evidence.js";
import type { StepOutcome } from "../../workflow/host.js";
import { standingsOf } from "../../workflow/resume-points.js";
import type { RunFinished, RunStatus } from "../../workflow/run-events.js";
import { type RunLog, readResult } from "../../workflow/run-log.js";
import { clearsTheWay } from "../../workflow/step.js";
import { topStepOf } from "../../workflow/step-path.js";
import { changesBetween, type FileChange } from "../../workspace/git/diff.js";
import { resolveRevision } from "../../workspace/git/run-git.js";
import type { Snapshot, Workspace } from "../../workspace/workspace.js";
import type { Progress } from "./advance.js";
import { finalDigest } from "./digest.js";
import type { Notifier } from "./notifier.js";
import type { Sitting } from "./sitting.js";

/**
 * Saves the work and frees the branch, however the sitting ended, and writes the proof of a run that is over. A run
 * that cannot do these has not passed.
 */
export async function concludeRun(sitting: Sitting, progress: Progress, reached: RunStatus): Promise<RunFinished> {
  const { equipment, log, budget } = sitting;
  const { workspace, errors, outputs = {} } = progress;
  const { state } = log;
  let status = reached;
  const fail =
    (what: string) =>
    (error: unknown): undefined => {
      errors.push(`${what}: ${adviseOn(error)}`);
      if (status === "passed") status = "failed";
    };

  const outcomes = progress.outcomes ?? (await standingsOf(state)).map((outcome) => unreached(outcome, status));
  const { tree, commit, changes = [] } = (await saveWork(workspace).catch(fail("The work could not be saved"))) ?? {};
  await workspace?.worktree?.detach().catch(() => {});
  const facts = (): Promise<RunFacts> => factsOf(sitting, { status, errors, outcomes, tree, commit, changes });
  const isParked = status === "waiting";
  const proof = isParked
    ? undefined
    : await writeProof(equipment.home, equipment.redact(await facts())).catch(fail("The proof could not be written"));

  return {
    type: "run.finished",
    ...{ status, outputs, errors, commit, tree, changes, proof, total: budget.spent },
    // A parked run has not skipped the steps that it has yet to reach.
    steps: outcomes
      .filter(({ rounds }) => rounds > 0 || !isParked)
      .map(({ id: step, status: own, path, rounds }) => ({ id: step, status: own, path, rounds })),
    waiting: isParked
      ? outcomes.flatMap(({ leaves }) =>
          leaves.filter((leaf) => leaf.status === "waiting").map(({ task }) => task.path),
        )
      : [],
    worktree: status === "passed" ? undefined : workspace?.worktree?.root,
  };
}

/** Tells of the ending and journals it. */
export async function finishRun(
  { log }: Sitting,
  progress: Progress,
  finished: RunFinished,
  notifier: Notifier | undefined,
): Promise<void> {
  await notifier?.finish(finished, progress.outcomes);
  await log.record(finished, finalDigest(log.state, finished));
  // The work is on the branch, and a folder that cannot be removed is no reason to fail it.
  if (finished.status === "passed") await progress.workspace?.worktree?.remove().catch(() => {});
}

interface Ending extends Partial<Snapshot> {
  readonly status: RunStatus;
  readonly errors: readonly string[];
  readonly outcomes: readonly StepOutcome[];
  readonly changes?: readonly FileChange[];
}

async function factsOf({ id, log, budget }: Sitting, ending: Ending): Promise<RunFacts> {
  const { status, errors, outcomes, tree, commit, changes = [] } = ending;
  const { state } = log;
  return {
    run: { id, title: state.charter.title, status, errors },
    workflow: { name: state.charter.plan.workflow.name, sha256: state.charter.definition.sha256 },
    base_commit: state.opened?.baseCommit ?? null,
    base_tree: state.opened?.baseTree ?? null,
    branch: state.opened?.branch ?? null,
    commit: commit ?? null,
    tree: tree ?? null,
    changes,
    sandboxed: state.opened !== undefined && state.wasAlwaysSandboxed,
    setup: state.setup?.commands ?? [],
    gates: await verdictsOf(log, outcomes),
    approvals: state.allDecisions,
    models: [...budget.models],
    usage: budget.spent.usage,
    total_cost_usd: budget.spent.costUsd,
  };
}

/** The proof's report, as it will be if the run now passes. Throws if a gate would stand in the way of that. */
export async function reportSoFar(sitting: Sitting, workspace: Workspace): Promise<string> {
  const { home, redact } = sitting.equipment;
  const outcomes = await standingsOf(sitting.log.state);
  const facts = await factsOf(sitting, { status: "passed", errors: [], outcomes, ...(await saveWork(workspace)) });
  const unmet = finalGates(facts).find(
    ({ status, evidence }) => !clearsTheWay(status) || evidence?.tree !== facts.tree,
  );
  if (unmet)
    throw new Error(
      `The gate "${unmet.id}" has not passed the files as they are now. Run it again: gatework resume ${sitting.id} --from ${topStepOf(unmet.step)}`,
    );
  const { git, worktree } = workspace;
  if (git && !worktree && (await resolveRevision(git.repository, "HEAD^{tree}")) !== facts.tree)
    throw new Error("The report would vouch for files that are not committed. Commit them, or use a worktree.");
  return draftReport(home, redact(facts));
}

/** For a sitting that ended before the interpreter did. */
function unreached(outcome: StepOutcome, status: RunStatus): StepOutcome {
  if (outcome.status !== "waiting") return outcome;
  return {
    ...outcome,
    path: undefined,
    rounds: outcome.rounds - 1,
    status: status === "cancelled" ? "cancelled" : "skipped",
  };
}

async function saveWork(workspace: Workspace | undefined): Promise<(Snapshot & { changes: FileChange[] }) | undefined> {
  if (!workspace?.git) return undefined;
  const { repository, base } = workspace.git;
  const snapshot = await workspace.git.snapshot();
  return { ...snapshot, changes: await changesBetween(repository, base.tree, snapshot.tree) };
}

async function verdictsOf({ state, blobs }: RunLog, outcomes: readonly StepOutcome[]): Promise<GateVerdict[]> {
  const final = new Set(outcomes.flatMap(({ leaves }) => leaves.map(({ task }) => state.results.get(task.path))));
  const verdicts: GateVerdict[] = [];
  for (const event of state.history.filter(({ isGate }) => isGate)) {
    const { status, error, data } = await readResult(blobs, event);
    verdicts.push({
      id: event.id,
      step: event.step,
      status,
      error,
      is_final: final.has(event),
      evidence: data as GateEvidence | null,
    });
  }
  return verdicts;
}
