/** Bounds how long one transaction holds the write lock. */
const MAX_GROUP = 256;

interface Waiting<Work> {
  readonly work: Work;
  readonly resolve: () => void;
  readonly reject: (error: unknown) => void;
}

/**
 * Holds writes until the event loop's turn ends and commits them together, since a commit costs far more than the rows
 * in it. Each still succeeds or fails on its own, and resolves only once it is committed.
 */
export class GroupCommit<Work> {
  private readonly commit: (works: readonly Work[]) => void;
  private readonly failsAll: (error: unknown) => boolean;
  private waiting: Waiting<Work>[] = [];
  private timer: NodeJS.Immediate | undefined;

  /** `commit` writes all or nothing. `failsAll` tells an error that no single write can be blamed for. */
  constructor(commit: (works: readonly Work[]) => void, failsAll: (error: unknown) => boolean) {
    this.commit = commit;
    this.failsAll = failsAll;
  }

  add(work: Work): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.waiting.push({ work, resolve, reject }) >= MAX_GROUP) this.flush();
      else this.timer ??= setImmediate(() => this.flush());
    });
  }

  /** Call it before any other use of the database, so that calls take effect in their order. */
  flush(): void {
    const group = this.waiting;
    if (group.length === 0) return;
    clearImmediate(this.timer);
    this.timer = undefined;
    this.waiting = [];
    this.settle(group);
  }

  private settle(group: readonly Waiting<Work>[]): void {
    try {
      this.commit(group.map(({ work }) => work));
      for (const { resolve } of group) resolve();
    } catch (error) {
      if (group.length === 1 || this.failsAll(error)) for (const { reject } of group) reject(error);
      else for (const one of group) this.settle([one]);
    }
  }
}
