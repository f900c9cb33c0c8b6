import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { ConfigurationError } from "../../core/errors.js";
import { inTurn } from "../../core/in-turn.js";
import { commitTree } from "./commit-tree.js";
import { gitPatiently } from "./contention.js";
import { withoutFilters } from "./filters.js";
import { clearBranchLock, exclusively } from "./lock.js";
import { makeWorktree, NOTE_FILE, type Note, placeOf, type WorktreeOptions } from "./make-worktree.js";
import { listConflicts, type MergeTarget, mergeInto } from "./merge-into.js";
import { fromRaw } from "./raw-path.js";
import type { Repository } from "./repository.js";
import { planRewrite } from "./rewrite-files.js";
import { type GitPlace, resolveRevision, tryGit } from "./run-git.js";
import { readState, writeState } from "./state-file.js";
import { noteSetUp, rebaseNotWork, treeOfWork } from "./work-on-disk.js";
import { findRecord, namesIn, refuseIfCheckedOut, removeWithRecord, rootFor } from "./worktree-record.js";

export { branchName } from "./branch.js";

/** The agent's index, with its flags, and what a killed or unfinished git command leaves behind. */
const AGENT_STATE = ["index", "index.lock", "HEAD.lock", "ORIG_HEAD.lock", "rebase-merge", "rebase-apply", "sequencer"];

/** A folder for one run or step, perhaps with a branch. Its methods run one at a time, in the order called. */
export class Worktree {
  private readonly place: GitPlace;
  /** The tree of the work found on reopening, until it is committed. */
  private foundWork: string | undefined;

  private constructor(
    private readonly repository: Repository,
    readonly root: string,
    /** State kept here lasts as long as the worktree. */
    readonly gitDir: string,
    private note: Note,
    /** Whether other processes work in it too. */
    private readonly isShared = false,
  ) {
    this.place = placeOf(repository, root, gitDir);
  }

  /** Reopens the worktree in `options.dir`, or else makes it. The caller sees to it that nobody else is using it. */
  static async open(repository: Repository, options: WorktreeOptions): Promise<Worktree> {
    return (await Worktree.reopen(repository, options.dir)) ?? Worktree.make(repository, options);
  }

  /** The worktree with its files as they were left. Clears away one that is half made, half removed or lost. */
  static async reopen(repository: Repository, dir: string): Promise<Worktree | undefined> {
    const root = await rootFor(dir);
    const gitDir = await findRecord(repository, root);
    const note = gitDir ? await readState<Note>(join(gitDir, NOTE_FILE)) : undefined;
    const names = await namesIn(root);
    if (gitDir && note && note.stage !== "incomplete" && names.length > 0) {
      const worktree = new Worktree(repository, root, gitDir, note);
      await worktree.takeUp();
      return worktree;
    }
    // The note is written before any file, so without one the files are someone else's.
    if (!note && names.some((name) => !gitDir || name !== ".git"))
      throw new ConfigurationError(`Cannot make a worktree in ${root}: the folder is not empty. Move it away first.`);
    await removeWithRecord(repository, root, gitDir);
    return undefined;
  }

  /** The worktree that another process has opened, as it is. `undefined` if this one cannot see it. */
  static async join(repository: Repository, root: string): Promise<Worktree | undefined> {
    const gitDir = await findRecord(repository, root);
    const note = gitDir ? await readState<Note>(join(gitDir, NOTE_FILE)) : undefined;
    if (!gitDir || !note || note.stage === "incomplete" || (await namesIn(root)).length === 0) return undefined;
    return new Worktree(repository, root, gitDir, note, true);
  }

  private static async make(repository: Repository, options: WorktreeOptions): Promise<Worktree> {
    const { root, gitDir, note } = await makeWorktree(repository, options);
    return new Worktree(repository, root, gitDir, note);
  }

  get branch(): string | undefined {
    return this.note.branch;
  }

  /** The commit that the files were first checked out from. */
  get start(): string {
    return this.note.start;
  }

  /** The engine's last commit, or the start. */
  get tip(): string {
    return this.note.tip;
  }

  get isInstalled(): boolean {
    return this.note.stage === "installed";
  }

  /** The work on disk, to read or merge into without a commit. */
  get files(): MergeTarget {
    return {
      place: this.place,
      replaceable: this.note.notWork.files.map(({ path }) => path),
      tree: () => treeOfWork(this.place, this.note.tip, this.note.notWork),
    };
  }

  /**
   * Takes what is uncommitted now as set-up's output, apart from work that was found on reopening. It stays out of
   * commits, except for a single file that changes again. After a set-up that did not pass, another is still due.
   */
  markInstalled({ hasPassed = true }: { hasPassed?: boolean } = {}): Promise<void> {
    return this.inTurn(async () => {
      const notWork = await noteSetUp(this.place, this.foundWork ?? this.note.tip, this.note.notWork);
      await this.save({ notWork, stage: hasPassed ? "installed" : this.note.stage });
    });
  }

  /** Commits the files on disk on top of the engine's last commit, whatever was done with git since. */
  commit(message: string): Promise<{ commit: string; tree: string }> {
    return this.inTurn(async () => {
      if (this.branch && !(await this.isAttached())) await refuseIfCheckedOut(this.repository, this.branch, this.root);
      await this.followBranch();
      const { tip } = this.note;
      const tree = await this.files.tree();
      const isUnchanged = tree === (await resolveRevision(this.place, `${tip}^{tree}`));
      const commit = isUnchanged ? tip : await commitTree(this.place, tree, tip, message);
      await this.save({ tip: commit });
      this.foundWork = undefined;
      await this.pointAt(commit);
      return { commit, tree };
    });
  }

  /**
   * Makes `tip` the engine's last commit, and the work on disk that of the commit `files`. What is ignored stays. If
   * some of that is in the way, it changes nothing and resolves with the paths.
   */
  moveTo(tip: string, files: string): Promise<string[]> {
    return this.inTurn(async () => {
      const target = this.files;
      const rewrite = await planRewrite(this.place, await target.tree(), `${files}^{tree}`, target.replaceable);
      if (rewrite.obstacles.length > 0) return rewrite.obstacles.map(fromRaw);
      await rewrite.write();
      await this.save({ tip, notWork: await rebaseNotWork(this.place, this.note.tip, files, this.note.notWork) });
      await this.pointAt(tip);
      return [];
    });
  }

  /** Frees the branch to be checked out elsewhere. The folder stays. */
  detach(): Promise<void> {
    return this.inTurn(async () => {
      if (!this.note.releasedAt) {
        await rm(this.followFile, { force: true });
        await this.save({ releasedAt: (await this.branchTip()) ?? this.note.tip });
      }
      await gitPatiently(this.place, ["update-ref", "--no-deref", "HEAD", this.note.tip]);
    });
  }

  /** Removes the folder and git's record of it. The branch stays. Removing it again does nothing. */
  remove(): Promise<void> {
    return this.inTurn(async () => {
      // Git may since have given the record's name to another worktree.
      if ((await findRecord(this.repository, this.root)) !== this.gitDir) return;
      // Otherwise a half-removed folder would be reopened, and its missing files taken for work.
      await this.save({ stage: "incomplete" });
      await removeWithRecord(this.repository, this.root, this.gitDir);
    });
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    if (!this.isShared) return inTurn(this.gitDir, work);
    return exclusively(this.repository, this.gitDir, async () => {
      this.note = (await readState<Note>(join(this.gitDir, NOTE_FILE))) ?? this.note;
      return work();
    });
  }

  private get followFile(): string {
    return join(this.gitDir, "gatework-follow.json");
  }

  private async takeUp(): Promise<void> {
    if (this.branch) {
      await refuseIfCheckedOut(this.repository, this.branch, this.root);
      await clearBranchLock(this.repository, this.branch);
      if (!this.note.releasedAt && (await this.wasFreedByHand())) await this.save({ releasedAt: this.note.tip });
    }
    await this.followBranch();
    await this.pointAt(this.note.tip);
    // Before set-up has passed no agent has worked, so all that is uncommitted came from set-up.
    if (this.isInstalled) this.foundWork = await this.files.tree();
  }

  /** Takes back a branch that was freed, together with whatever the user has committed on it since. */
  private async followBranch(): Promise<void> {
    const { tip: base, releasedAt, notWork } = this.note;
    if (!releasedAt) return;
    const theirs = await this.branchTip();
    if (!theirs || theirs === releasedAt) return this.save({ releasedAt: undefined });
    // If the user went back to the branch in this very folder, the files have their commits already.
    const conflicts = (await this.isAttached())
      ? []
      : await mergeInto(this.files, { base, theirs, progressFile: this.followFile });
    if (conflicts.length > 0)
      throw new ConfigurationError(
        `The new commits on ${this.branch} conflict with uncommitted work in ${this.root}: ` +
          `${listConflicts(conflicts)}. Undo or move that work, then try again.`,
      );
    await this.save({
      tip: theirs,
      releasedAt: undefined,
      notWork: await rebaseNotWork(this.place, base, theirs, notWork),
    });
  }

  /** A killed run cannot free its branch, so a user who wants to commit on it has to. */
  private async wasFreedByHand(): Promise<boolean> {
    const theirs = await this.branchTip();
    if (!theirs || (await this.isAttached())) return false;
    return (await tryGit(this.place, ["merge-base", "--is-ancestor", theirs, this.note.tip])).exitCode === 1;
  }

  private async branchTip(): Promise<string | undefined> {
    return this.branch && resolveRevision(this.repository, `refs/heads/${this.branch}`);
  }

  private async isAttached(): Promise<boolean> {
    const head = await tryGit(this.place, ["symbolic-ref", "--quiet", "HEAD"]);
    return head.stdout.toString().trim() === `refs/heads/${this.branch}`;
  }

  private async pointAt(commit: string): Promise<void> {
    const ref = this.branch ? `refs/heads/${this.branch}` : "HEAD";
    const link = join(this.root, ".git");
    const stale = [link, ...AGENT_STATE.map((name) => join(this.gitDir, name))];
    await Promise.all(stale.map((path) => rm(path, { recursive: true, force: true })));
    await writeFile(link, `gitdir: ${this.gitDir}\n`);
    await gitPatiently(this.place, ["update-ref", "--no-deref", ref, commit]);
    if (this.branch) await gitPatiently(this.place, ["symbolic-ref", "HEAD", ref]);
    const reset = ["-c", "core.sparseCheckout=false", "reset", "--quiet", "--mixed"];
    await gitPatiently(await withoutFilters(this.place), reset);
  }

  private async save(changes: Partial<Note>): Promise<void> {
    const note = { ...this.note, ...changes };
    await writeState(join(this.gitDir, NOTE_FILE), note);
    this.note = note;
  }
}
