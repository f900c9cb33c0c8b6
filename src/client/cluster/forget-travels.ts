import type { Environment } from "../../core/environment.js";
import { withScratchFolder } from "../../steps/scratch-folder.js";
import type { JournalKey, Store } from "../../store/store.js";
import type { RunEvent } from "../../workflow/run-events.js";
import { foldRun, type RunState } from "../../workflow/run-state.js";
import { initRepository } from "../../workspace/git/repository.js";
import { remoteOf } from "./remote-of.js";

/** The run's state, if its files travelled. Of any other run, one event is read. */
export async function travelledRun(store: Store, key: JournalKey): Promise<RunState | undefined> {
  const first = (await store.read(key, { limit: 1 }))[0]?.event as RunEvent | undefined;
  if (first?.type !== "run.started" || !first.charter?.cluster?.travel) return undefined;
  return foldRun(key.id, await store.read(key));
}

/** Deletes a run's refs from the remote. Work that has no branch keeps its last commit, which may be the only copy. */
export async function forgetTravels(
  runId: string,
  { charter, opened, head }: RunState,
  env: Environment,
): Promise<void> {
  const travel = charter.cluster?.travel;
  if (!travel) return;
  // Git pushes only from a repository, and the run's own may be on another host.
  await withScratchFolder(async (root) => {
    const place = { root, env };
    await initRepository(place, travel.base);
    await (await remoteOf(runId, travel, place, env)).forget(opened?.branch ? undefined : head);
  });
}
