import { realpath } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Environment } from "../../core/environment.js";
import { BusyError, messageOf, StoreError } from "../../core/errors.js";
import { PROOF_SUFFIX, proofsFolder } from "../../proof/attest/write-proof.js";
import { newCheckoutPath } from "../../proof/gate/checkouts.js";
import type { JournalRecord, Store } from "../../store/store.js";
import { hasOwnerDied } from "../../workspace/owner.js";
import { forgetTravels, travelledRun } from "../cluster/forget-travels.js";
import { runFolder } from "../runs/folders.js";
import { clearRemains, dropIntent, intentsIn, noteIntent, removePath } from "./clear.js";
import { unusedBlobs } from "./collect-blobs.js";
import { type Holdings, holdingsOf, leftoversOf, worktreesFolder } from "./holdings.js";
import { entriesOf, isOlder, statOf } from "./home.js";
import { Inspector } from "./inspect.js";
import { canForce, type Objection, type PruneReport, type Subject } from "./report.js";
import { notOver, type Survey, survey } from "./survey.js";
import { familyOf } from "./walk-store.js";
import { withIdleWorkers } from "./workers.js";

export interface PruneOptions {
  readonly store: Store;
  readonly home: string;
  readonly env: Environment;
  /** What was last used before this time is old. It must not be in the future. */
  readonly before: number;
  readonly isDryRun?: boolean;
  /** Whose work may be lost: everyone's, or that of these ids. */
  readonly force?: boolean | readonly string[];
  readonly withProofs?: boolean;
}

/** An agent that stores no session cannot be seen to be alive, so what may be its own must have lain this long. */
const UNSEEN_MS = 24 * 3_600_000;
const WORK_MS = 100;
const REST_MS = 25;

class Pruning {
  readonly report: PruneReport;
  private readonly inspector: Inspector;
  /** The ids of the journals that were removed, or would be, by namespace. */
  private readonly gone: ReadonlyMap<string, Set<string>>;
  private restedAt = performance.now();

  constructor(
    private readonly options: PruneOptions,
    namespaces: readonly string[],
    private readonly found: Survey,
  ) {
    this.inspector = new Inspector(options.env, found.occupied);
    this.gone = new Map(namespaces.map((namespace) => [namespace, new Set()]));
    const lists = { runs: [], sessions: [], leftovers: [], worktrees: [], branches: [], checkouts: [], proofs: [] };
    this.report = {
      dry_run: options.isDryRun ?? false,
      before: new Date(options.before).toISOString(),
      removed: { ...lists, blobs: 0, blob_bytes: 0 },
      kept: [],
      errors: [],
    };
  }

  async journals(): Promise<void> {
    for (const record of this.found.old) await this.attempt(record.id, () => this.journal(record));
    for (const mark of this.options.isDryRun ? [] : this.found.deliveries)
      await this.attempt(mark.id, () => this.options.store.remove(mark));
  }

  async leftovers(): Promise<void> {
    const { home, before, isDryRun } = this.options;
    const intents = new Map((await intentsIn(home)).map((intent) => [intent.id, intent]));
    const worktrees = worktreesFolder(home);
    const done = new Set(this.found.old.map(({ id }) => id));
    for (const id of new Set([...intents.keys(), ...entriesOf(worktrees), ...entriesOf(runFolder(home, ""))])) {
      await this.attempt(id, async () => {
        const intent = intents.get(id);
        if (await this.isStored(id)) return intent && !isDryRun ? dropIntent(home, id) : undefined;
        if (done.has(id) || this.found.entered.has(id)) return;
        const root = join(worktrees, id);
        const isOld = statOf(root) ? isOlder(root, this.unseenBefore) : isOlder(runFolder(home, id), before);
        if (intent || isOld) await this.clear({ kind: "leftover", id }, intent ?? (await leftoversOf(home, id)));
      });
    }
  }

  async checkouts(): Promise<void> {
    const folder = dirname(newCheckoutPath(this.options.home));
    const before = Math.min(this.unseenBefore, this.found.liveSince);
    for (const name of entriesOf(folder))
      if (hasOwnerDied(name) || isOlder(join(folder, name), before)) await this.file("checkouts", join(folder, name));
  }

  async workers(): Promise<void> {
    const { home, before, isDryRun } = this.options;
    await this.attempt(join(home, "workers"), () =>
      withIdleWorkers(home, { before, isDryRun }, (path) => this.file("checkouts", path)),
    );
  }

  async proofs(): Promise<void> {
    const { home, before } = this.options;
    // A proof goes before its report, so that it never exists without one.
    for (const suffix of [PROOF_SUFFIX, ".md"]) {
      for (const name of entriesOf(proofsFolder(home)).filter((file) => file.endsWith(suffix))) {
        const path = join(proofsFolder(home), name);
        if (isOlder(path, before) && !(await this.isStored(name.slice(0, -suffix.length))))
          await this.file("proofs", path);
      }
    }
  }

  async blobs(): Promise<void> {
    const { store, before, isDryRun } = this.options;
    for (const [namespace, gone] of this.gone) {
      // Once a journal has really gone, its id may be a new one's.
      for (const { sha256, bytes } of await unusedBlobs(store, namespace, before, isDryRun ? gone : new Set())) {
        await this.rest();
        if (!isDryRun && !(await store.removeBlob(namespace, sha256, before))) continue;
        this.report.removed.blobs += 1;
        this.report.removed.blob_bytes += bytes;
      }
    }
  }

  private get unseenBefore(): number {
    return Math.min(this.options.before, Date.now() - UNSEEN_MS);
  }

  private async journal(record: JournalRecord): Promise<void> {
    const { store, home, env, before, isDryRun } = this.options;
    const subject = { kind: record.kind === "run" ? "run" : "session", id: record.id } as const;
    const family = await familyOf(store, record);
    const objection = family.map(notOver).find(Boolean);
    if (objection) return this.keep(subject, objection);
    if (family.some(({ updatedAt }) => updatedAt >= before)) return;
    // Folders are named by id alone, so those of runs that share one go with the last of them.
    const isShared = record.kind === "run" && (await this.isStored(record.id, record.namespace));
    const travelled = record.kind === "run" && !isDryRun ? await travelledRun(store, record) : undefined;
    await this.clear(subject, isShared ? { worktrees: [] } : await holdingsOf(store, home, family), family);
    if (travelled && this.gone.get(record.namespace)?.has(record.id))
      await this.attempt(`The refs under refs/gatework/${record.id}`, () => forgetTravels(record.id, travelled, env));
  }

  /** The journal goes first and at once, so a run is either whole or gone, and cannot be resumed meanwhile. */
  private async clear(subject: Subject, holdings: Holdings, family: readonly JournalRecord[] = []): Promise<void> {
    const { store, home, before, force, isDryRun } = this.options;
    const { removed } = this.report;
    const { remains, objections } = await this.inspector.inspect(holdings);
    const isForced = Array.isArray(force) ? force.includes(subject.id) : force === true;
    const objection = objections.find((one) => !canForce(one)) ?? (isForced ? undefined : objections[0]);
    if (objection) return this.keep(subject, objection);

    const present = remains.filter(({ root, gitDir, branch }) => gitDir ?? branch ?? statOf(root));
    const [head] = family;
    if (!isDryRun && present.length > 0) await noteIntent(home, { id: subject.id, ...holdings });
    try {
      if (!isDryRun && head) await store.remove(head, before);
    } catch (error) {
      if (!(error instanceof BusyError)) throw error;
      return this.keep(subject, { reason: "live", message: "It was taken up again just now." });
    }
    for (const { namespace, id } of family) this.gone.get(namespace)?.add(id);
    removed[`${subject.kind}s`].push(subject.id);
    for (const one of present) {
      const { root, gitDir, repository, branch } = one;
      const isWorktree = gitDir ?? statOf(root);
      if (!isDryRun) await clearRemains(one);
      if (isWorktree) removed.worktrees.push(root);
      if (repository && branch) removed.branches.push({ repository: repository.root, ...branch });
    }
    if (isDryRun) return;
    if (holdings.folder) await removePath(holdings.folder);
    if (present.length > 0 || !head) await dropIntent(home, subject.id);
  }

  private keep(subject: Subject, objection: Objection): void {
    this.report.kept.push({ ...subject, ...objection, can_force: canForce(objection) });
  }

  private file(list: "checkouts" | "proofs", path: string): Promise<void> {
    return this.attempt(path, async () => {
      if (!this.options.isDryRun) await removePath(path);
      this.report.removed[list].push(path);
    });
  }

  /** Namespaces are those of the start, so what is asked about must be old too. */
  private async isStored(id: string, except?: string): Promise<boolean> {
    const { store, isDryRun } = this.options;
    for (const [namespace, gone] of this.gone) {
      if (namespace === except || (isDryRun && gone.has(id))) continue;
      if (await store.get({ namespace, id })) return true;
    }
    return false;
  }

  /** One thing that cannot be removed does not save the rest, unless the store itself has failed. */
  private async attempt(name: string, work: () => Promise<void>): Promise<void> {
    await this.rest();
    await work().catch((error: unknown) => {
      if (error instanceof StoreError) throw error;
      this.report.errors.push(`${name} could not be removed: ${messageOf(error)}`);
    });
  }

  /** Other writers poll for the store's lock, and need to find it free. */
  private async rest(): Promise<void> {
    if (this.options.isDryRun || performance.now() - this.restedAt < WORK_MS) return;
    await sleep(REST_MS);
    this.restedAt = performance.now();
  }
}

/** Removes what is old from a home and its store, in every namespace. It may be killed at any point. */
export async function prune(given: PruneOptions): Promise<PruneReport> {
  const options = { ...given, home: await realpath(given.home) };
  const { store, home, before } = options;
  const namespaces = await store.listNamespaces();
  const pruning = new Pruning(options, namespaces, await survey(store, home, namespaces, before));
  await pruning.journals();
  await pruning.leftovers();
  await pruning.checkouts();
  await pruning.workers();
  if (options.withProofs) await pruning.proofs();
  await pruning.blobs();
  if (!options.isDryRun) await store.compact();
  return pruning.report;
}
