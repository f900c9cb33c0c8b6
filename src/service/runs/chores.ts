import { JOB_PREFIX } from "../../agent/jobs/jobs.js";
import { bareFinish } from "../../client/runs/bare-finish.js";
import { digestIn, digestOf, finalDigest, hasDied, QUEUED, RETRO_PREFIX } from "../../client/runs/digest.js";
import type { HeldRun } from "../../client/runs/execute.js";
import { type ResumeOptions, type RunOptions, recordable } from "../../client/runs/options.js";
import type { Runs } from "../../client/runs/report.js";
import { holdOldRun } from "../../client/runs/resume.js";
import { BusyError, ConfigurationError } from "../../core/errors.js";
import { addSpend, NO_SPEND } from "../../core/spend.js";
import { Journal } from "../../store/journal.js";
import type { JournalRecord, StoredEvent } from "../../store/store.js";
import { standingsOf } from "../../workflow/resume-points.js";
import type { RunEvent } from "../../workflow/run-events.js";
import { foldRun, type RunState, usedBy } from "../../workflow/run-state.js";

/** A run that will not go on unless a server takes it up. */
export interface Chore {
  readonly id: string;
  /** The approval that has run out, if that is why. */
  readonly expired?: string;
  /** It is not in the queue, so no later sweep will find it again. */
  readonly hasDied?: boolean;
}

/** A run that keeps taking its server down must not do so for ever. */
const MAX_DEATHS_IN_PLACE = 5;

/** A dispatcher looks after its own runs, and `gatework mcp` has a client that does. */
const isServers = (record: JournalRecord): boolean =>
  ["api", "schedule", "webhook"].includes(digestIn(record).trigger?.kind ?? "");

/** A job belongs to its agent, and a retro cannot resume. */
const isPlain = (record: JournalRecord): boolean =>
  !digestIn(record).trigger && !record.id.startsWith(JOB_PREFIX) && !record.id.startsWith(RETRO_PREFIX);

/** Projects share a store, and one's server must not work for another with its keys. */
const isFor = (project: string, record: JournalRecord): boolean => record.cwd === project;

/** Whether a server of `project` will put it back in the queue. */
export const isOrphan = (record: JournalRecord, project: string): boolean =>
  hasDied(record) && isServers(record) && isFor(project, record);

const unowned = async ({ store, namespace }: Runs, status: string): Promise<JournalRecord[]> =>
  (await store.list({ namespace, kind: "run", status })).filter(({ isOwned }) => !isOwned).reverse();

/** Queues the runs of servers that died, so that those which must wait for room do not show as failed meanwhile. */
export async function requeueOrphans(runs: Runs, project: string): Promise<void> {
  for (const { id } of (await unowned(runs, "running")).filter((record) => isOrphan(record, project))) {
    await withClaim(id, "running", runs, (journal, stored) => {
      if (isStuck(stored)) return fail(id, journal, stored, stuckAdvice(id));
      const { charter, opened } = foldRun(id, stored);
      return journal.append([], digestOf(charter, QUEUED, { branch: opened?.branch }));
    });
  }
}

/** Oldest first, with what was under way ahead of the queue. `isStart` adds the project's dead runs that no server began. */
export async function findChores(runs: Runs, project: string, isStart: boolean): Promise<Chore[]> {
  const list = async (status: string): Promise<JournalRecord[]> =>
    (await unowned(runs, status)).filter((record) => isFor(project, record));
  const dead = isStart ? (await list("running")).filter(isPlain) : [];
  const expired = (await list("waiting")).flatMap((record): Chore[] => {
    const { expiry } = digestIn(record);
    return isServers(record) && expiry && expiry.at <= Date.now() ? [{ id: record.id, expired: expiry.step }] : [];
  });
  return [
    ...dead.map(({ id }) => ({ id, hasDied: true })),
    ...expired,
    ...(await list(QUEUED)).map(({ id }) => ({ id })),
  ];
}

/** What a run cannot remember. The rest of the operator's options must not replace its own, which may be narrower. */
export function unrecorded(options: RunOptions): ResumeOptions {
  const kept = [...Object.keys(recordable(options).options), "cwd", "maxBudgetUsd", "maxBudgetTokens", "timeout"];
  return Object.fromEntries(Object.entries(options).filter(([name]) => !kept.includes(name)));
}

/** `undefined` if another process has dealt with it. */
export async function takeUp(chore: Chore, runs: Runs, options: RunOptions): Promise<HeldRun | undefined> {
  const { id, expired: step } = chore;
  const given = { ...unrecorded(options), keepDefinition: true };
  if (step !== undefined) {
    return holdOldRun(
      id,
      { ...given, approval: { decision: "rejected", step } },
      { isDue: ({ finished, requests }) => finished?.waiting.includes(step) === true && isPast(requests.get(step)) },
    );
  }
  if (chore.hasDied && isStuck(await runs.store.read({ namespace: runs.namespace, id }, { withChildren: true })))
    throw new ConfigurationError(stuckAdvice(id));
  const isDue = ({ finished, charter }: RunState): boolean => {
    // A run keeps its endpoint and not its key, and this server's key may be for another.
    if (chore.hasDied && !finished && ![undefined, options.baseURL].includes(charter.options.baseURL as string))
      throw new ConfigurationError(`It began with another --base-url. Give it that one's key: gatework resume ${id}`);
    return !finished;
  };
  return holdOldRun(id, given, { isDue });
}

const isPast = (request: { readonly expiresAt: number } | undefined): boolean =>
  request !== undefined && request.expiresAt <= Date.now();

const PROGRESS = ["step.finished", "run.finished", "turn.finished"];

function isStuck(stored: readonly StoredEvent[]): boolean {
  const since = stored.slice(stored.findLastIndex(({ event }) => PROGRESS.includes(event.type)) + 1);
  return since.filter(({ event }) => event.type === "run.resumed").length >= MAX_DEATHS_IN_PLACE;
}

const stuckAdvice = (id: string): string =>
  `Its process keeps dying in the same place. To try once more: gatework resume ${id}`;

/** Fails a queued run that cannot go on, so that nobody waits for it. Says whether it was one. */
export const giveUpOn = (id: string, runs: Runs, reason: string): Promise<boolean> =>
  withClaim(id, QUEUED, runs, (journal, stored) => fail(id, journal, stored, reason));

async function fail(id: string, journal: Journal<RunEvent>, stored: StoredEvent[], reason: string): Promise<void> {
  const state = foldRun(id, stored);
  const done = (await standingsOf(state)).filter(({ path }) => state.results.has(path ?? ""));
  const finished = bareFinish("failed", {
    errors: [reason],
    steps: done.map(({ id, status, path, rounds }) => ({ id, status, path, rounds })),
    total: usedBy(stored).charges.reduce((sum, { spend }) => addSpend(sum, spend), NO_SPEND),
    worktree: state.opened?.branch && state.opened.dir,
  });
  await journal.append([finished], finalDigest(state, finished));
}

/** Does `work` on a run that nobody has and that still has this status in the store. Says whether it did. */
async function withClaim(
  id: string,
  status: string,
  { store, namespace }: Runs,
  work: (journal: Journal<RunEvent>, stored: StoredEvent[]) => Promise<void>,
): Promise<boolean> {
  const key = { namespace, id };
  const journal = await Journal.claim<RunEvent>(store, key, (value) => value).catch((error: unknown) => {
    if (!(error instanceof BusyError)) throw error;
  });
  try {
    if (!journal || (await store.get(key))?.status !== status) return false;
    await work(journal, await store.read(key, { withChildren: true }));
    return true;
  } finally {
    await journal?.close();
  }
}
