import { rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ConfigurationError, GateworkError } from "../../core/errors.js";
import { inTurn } from "../../core/in-turn.js";
import type { RunLog } from "../../workflow/run-log.js";
import type { StepContext } from "../../workflow/step.js";
import { commitTree } from "../../workspace/git/commit-tree.js";
import { listConflicts } from "../../workspace/git/merge-into.js";
import { mergeTrees } from "../../workspace/git/merge-trees.js";
import { fromRaw } from "../../workspace/git/raw-path.js";
import { RemoteFault } from "../../workspace/git/remote.js";
import { gitValue, tryGit } from "../../workspace/git/run-git.js";
import { branchFor, type GitWorkspace, inWorktree, messagesFor, type Workspace } from "../../workspace/workspace.js";
import type { Sitting } from "../runs/sitting.js";
import type { ProjectCopy } from "./project-copy.js";
import { Replicas } from "./replicas.js";
import type { Loan, Site } from "./site.js";

/** How long a step holds on to work that the remote does not take, before it is tried again from its last checkpoint. */
const PATIENCE_MS = 120_000;
const FIRST_PAUSE_MS = 250;
const MAX_PAUSE_MS = 5000;

type Sides = Readonly<Record<"base" | "ours" | "theirs", string>>;

/**
 * The journal says which commit holds the run's files, and the remote has it. A commit is pushed first and journalled
 * after, so the journal's fence is all that it takes to keep a replaced worker's files out.
 */
export class TravellingSite implements Site {
  readonly workspace: Workspace & { readonly git: GitWorkspace };
  private readonly replicas: Replicas;
  private readonly messageFor: (step?: string) => string;
  private readonly base: string;

  private constructor(
    runId: string,
    private readonly project: ProjectCopy,
    private readonly log: RunLog,
    private readonly dir: string,
    base: { readonly commit: string; readonly tree: string },
  ) {
    const { repository, charter } = project;
    const naming = { runId, title: charter.title || charter.plan.workflow.name };
    const branch = charter.plan.workflow.workspace.kind === "worktree" ? branchFor(naming) : undefined;
    this.base = base.commit;
    this.messageFor = messagesFor(naming);
    this.replicas = new Replicas(repository, base.commit, dir);
    const snapshot: GitWorkspace["snapshot"] = async () => {
      const commit = await this.head();
      return { commit, tree: await this.treeOf(commit) };
    };
    this.workspace = {
      dir: join(repository.root, repository.prefix),
      isFresh: false,
      git: { repository, base, branch, snapshot },
    };
  }

  static async open(
    runId: string,
    project: ProjectCopy,
    log: RunLog,
    dir: string,
    commit: string,
  ): Promise<TravellingSite> {
    const tree = await gitValue(project.repository, ["rev-parse", `${commit}^{tree}`]);
    return new TravellingSite(runId, project, log, dir, { commit, tree });
  }

  async lend(sitting: Sitting, context: StepContext): Promise<Loan> {
    const { repository, remote } = this.project;
    const conflict = await this.log.recall<string>(`conflict ${context.key}`);
    if (conflict) throw new GateworkError("MERGE_CONFLICT", conflict);
    // Unlike its path, a step's conversation is new when a resume starts the step again from nothing.
    const { conversation: lineage, signal } = context;
    const last = this.log.state.checkpoints.get(lineage);
    const isAfterConflict = last !== undefined && last.commit === last.base;
    const kept = isAfterConflict ? undefined : last;
    const base = kept?.base ?? (await this.head());
    if (kept) await remote.receive(kept.commit);
    const { worktree, giveBack } = await this.replicas.borrow(base, kept?.commit ?? base, sitting, context);
    const own = await inWorktree(repository, worktree, this.base, this.messageFor);
    let savedTree = await this.treeOf(kept?.commit ?? base);
    let [saved, obsolete]: (string | undefined)[] = [kept?.commit];
    let hasLanded = false;

    const checkpoint = async (): Promise<void> => {
      const tree = hasLanded ? savedTree : await worktree.files.tree();
      if (tree === savedTree) return;
      const commit = await commitTree(repository, tree, base, `Checkpoint of ${lineage}`);
      await this.send(commit, signal, obsolete);
      await this.log.record({ type: "files.kept", lineage, base, commit });
      [savedTree, saved, obsolete] = [tree, commit, saved];
    };
    const land = async (): Promise<void> => {
      hasLanded = true;
      const { commit } = await worktree.commit(this.messageFor(context.path));
      if (commit === base && !this.log.state.checkpoints.has(lineage)) return;
      // Steps that end together here would only make each other merge again.
      await inTurn(`land ${this.dir}`, () => this.land(base, commit, context));
    };
    // Calls that run side by side each ask for a checkpoint, and a later one must not be journalled first.
    const key = `checkpoint ${worktree.root}`;
    return {
      workspace: { ...own, git: own.git && { ...own.git, branch: this.workspace.git.branch } },
      isAfterConflict,
      checkpoint: () => inTurn(key, checkpoint),
      land: () => inTurn(key, land),
      giveBack,
    };
  }

  async followBranch(): Promise<void> {
    const { remote } = this.project;
    const { branch } = this.workspace.git;
    const [theirs, from] = [branch && (await remote.tipOf(branch)), await this.head()];
    if (!branch || !theirs || (await this.isAncestor(theirs, from))) return;
    const to = (await this.isAncestor(from, theirs)) ? theirs : await this.reunite(from, theirs, branch);
    await remote.send(to);
    await this.log.record({ type: "files.landed", lineage: "", from, to });
  }

  async publish(): Promise<void> {
    const { branch } = this.workspace.git;
    if (!branch || (await this.project.remote.publish(await this.head(), branch))) return;
    throw new GateworkError(
      "GIT_ERROR",
      `Someone has pushed to ${branch}, so the run's work is not on it yet. Resume the run to merge the two and judge the result.`,
    );
  }

  async tidy(): Promise<void> {
    // Without a branch, the last commit stays for whoever started the run to fetch.
    await this.project.remote.forget(this.workspace.git.branch ? undefined : await this.head());
  }

  async close(): Promise<void> {
    await this.replicas.close();
    await this.project.remove();
    await this.project.remote.forgetHere();
    await rm(this.dir, { recursive: true, force: true });
  }

  private async land(base: string, own: string, context: StepContext): Promise<void> {
    const { conversation: lineage, signal } = context;
    // The journal takes a landing only if nothing else has landed since `from`.
    for (let hasLanded = false; !hasLanded; ) {
      const from = await this.head();
      const to = from === base ? own : await this.mergeStep({ base, ours: from, theirs: own }, context);
      if (to !== from) await this.send(to, signal);
      await this.log.record({ type: "files.landed", lineage, from, to });
      const now = await this.head();
      hasLanded =
        to === from ? !this.log.state.checkpoints.has(lineage) : now === to || (await this.isAncestor(to, now));
    }
  }

  private async mergeStep(commits: Sides, { path, key, conversation, signal }: StepContext): Promise<string> {
    const { ours, theirs } = commits;
    const merge = await this.merge(commits);
    if (merge.kind === "merged")
      return merge.tree === (await this.treeOf(ours))
        ? ours
        : commitTree(this.project.repository, merge.tree, ours, this.messageFor(path));
    await this.send(theirs, signal);
    const message =
      `The changes of step "${path}" conflict with those of a step that ran beside it, in ${listConflicts(merge.paths.map(fromRaw))}. ` +
      `Nothing was merged. Its work is the commit ${theirs} on the remote. Run the steps one after another.`;
    // A worker that took the step over from here would find its agent finished and nothing to land, and pass it.
    await this.log.keep(`conflict ${key}`, message);
    // The next try starts from the run's files, or it could only meet the same conflict.
    await this.log.record({ type: "files.kept", lineage: conversation, base: ours, commit: ours });
    throw new GateworkError("MERGE_CONFLICT", message);
  }

  /** Merges a branch that has moved away from the run's commit. */
  private async reunite(ours: string, theirs: string, branch: string): Promise<string> {
    const { repository } = this.project;
    const base = (await tryGit(repository, ["merge-base", ours, theirs])).stdout.toString().trim() || this.base;
    const merge = await this.merge({ base, ours, theirs });
    if (merge.kind === "merged") return commitTree(repository, merge.tree, [ours, theirs], this.messageFor());
    throw new ConfigurationError(
      `The new commits on ${branch} conflict with the run's work in ${listConflicts(merge.paths.map(fromRaw))}. ` +
        `Fetch the commit ${ours} from the remote, merge it into the branch, push, and resume.`,
    );
  }

  private async merge(commits: Sides): ReturnType<typeof mergeTrees> {
    const [base, ours, theirs] = await Promise.all([
      this.treeOf(commits.base),
      this.treeOf(commits.ours),
      this.treeOf(commits.theirs),
    ]);
    return mergeTrees(this.project.repository, { base, ours, theirs }, true);
  }

  /** What is sent may have been paid for, and is nowhere else, so a short outage is sat out. */
  private async send(commit: string, signal: AbortSignal, obsolete?: string): Promise<void> {
    const giveUpAt = performance.now() + PATIENCE_MS;
    for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(MAX_PAUSE_MS, pauseMs * 2)) {
      try {
        // A remote that forbids deletions must still take the commit.
        return await this.project.remote.send(commit, pauseMs === FIRST_PAUSE_MS ? obsolete : undefined);
      } catch (error) {
        if (!(error instanceof RemoteFault) || performance.now() > giveUpAt) throw error;
        await sleep(pauseMs, null, { signal }).catch(() => Promise.reject(error));
      }
    }
  }

  /** The run's commit, fetched. */
  private async head(): Promise<string> {
    const commit = this.log.state.head ?? this.base;
    await this.project.remote.receive(commit, this.workspace.git.branch);
    return commit;
  }

  private treeOf(commit: string): Promise<string> {
    return gitValue(this.project.repository, ["rev-parse", `${commit}^{tree}`]);
  }

  private async isAncestor(older: string, newer: string): Promise<boolean> {
    return (await tryGit(this.project.repository, ["merge-base", "--is-ancestor", older, newer])).exitCode === 0;
  }
}
