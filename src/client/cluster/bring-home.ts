import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { GateworkError } from "../../core/errors.js";
import type { RunState } from "../../workflow/run-state.js";
import { exclusively } from "../../workspace/git/lock.js";
import { listConflicts, mergeInto } from "../../workspace/git/merge-into.js";
import { type Remote, RemoteFault } from "../../workspace/git/remote.js";
import { findRepository } from "../../workspace/git/repository.js";
import { git, resolveRevision } from "../../workspace/git/run-git.js";
import { folderFiles } from "../../workspace/side-workspace.js";
import type { Equipment } from "../runs/equip.js";
import { runFolder } from "../runs/folders.js";
import { runsIn } from "../runs/report.js";
import { unpackSavedFiles } from "./luggage.js";
import { remoteOf } from "./remote-of.js";

/** Before each further try at a fetch. They bridge a dropped connection, and keep nobody waiting for long. */
const PAUSES_MS = [1000, 4000];

/** Puts the work of a run that travelled where it would be had it not: on its branch, or in the user's folder. */
export async function bringHome(runId: string, state: RunState, equipment: Equipment): Promise<void> {
  const { charter, finished, opened } = state;
  const { travel } = charter.cluster ?? {};
  const commit = finished?.commit;
  const repository = travel && commit && existsSync(travel.root) && (await findRepository(travel.root, equipment.env));
  if (!travel || !commit || !repository) return;
  // Another host may have another project under the same path.
  if (!(await resolveRevision(repository, `${charter.git?.head ?? travel.base}^{commit}`))) return;
  const remote = await remoteOf(runId, travel, repository, equipment.given.env);
  const branch = opened?.branch;
  if (commit !== travel.base) await receivePatiently(remote, commit, branch);

  if (branch)
    await git(repository, ["fetch", "--quiet", "--no-write-fetch-head", ".", `${commit}:refs/heads/${branch}`]);
  else if (commit !== travel.base) {
    const folder = runFolder(equipment.home, runId);
    await mkdir(folder, { recursive: true, mode: 0o700 });
    const merge = { base: travel.base, theirs: commit, progressFile: join(folder, "brought-home.json") };
    const conflicts = await exclusively(repository, repository.root, () => mergeInto(folderFiles(repository), merge));
    if (conflicts.length > 0) {
      throw new GateworkError(
        "MERGE_CONFLICT",
        `Run ${runId} ${finished.status}, and its changes conflict with yours in ${listConflicts(conflicts)}. ` +
          `None was made to your files. See them with: git diff ${travel.base} ${commit}`,
      );
    }
  }
  await remote.forgetHere();
  if (branch) return;
  const blobs = await runsIn(equipment.given);
  await unpackSavedFiles({ state, blobs }, join(repository.root, charter.git?.prefix ?? ""));
  // Refs that are left behind do no harm.
  if (finished.status === "passed") await remote.forget().catch(() => {});
}

async function receivePatiently(remote: Remote, commit: string, branch: string | undefined): Promise<void> {
  for (const pauseMs of [...PAUSES_MS, undefined]) {
    try {
      return await remote.receive(commit, branch);
    } catch (error) {
      if (!(error instanceof RemoteFault) || pauseMs === undefined) throw error;
      await sleep(pauseMs);
    }
  }
}
