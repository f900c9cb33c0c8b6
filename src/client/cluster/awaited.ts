import { mkdir, readdir, unlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../../core/errors.js";
import { foldRun } from "../../workflow/run-state.js";
import { RemoteFault } from "../../workspace/git/remote.js";
import { isUnderWay } from "../runs/digest.js";
import { equipRun } from "../runs/equip.js";
import { settle } from "../runs/operator.js";
import type { RunOptions } from "../runs/options.js";
import type { Runs } from "../runs/report.js";
import { bringHome } from "./bring-home.js";

// A server may be gone when a run of its that travels ends. It leaves a note, and whoever takes that brings the work home.

/** How long after a run's end a server keeps trying to fetch its work. */
const PATIENCE_MS = 3_600_000;

const folderIn = (home: string): string => join(home, "awaited");

export async function leaveNote(home: string, runId: string): Promise<void> {
  await mkdir(folderIn(home), { recursive: true, mode: 0o700 });
  await writeFile(join(folderIn(home), runId), "");
}

/** True for one caller only. */
export function takeNote(home: string, runId: string): Promise<boolean> {
  return unlink(join(folderIn(home), runId)).then(
    () => true,
    () => false,
  );
}

/** Brings home the work of the project's noted runs that have ended or parked. */
export async function collectAwaited({ store, namespace, home }: Runs, options: RunOptions): Promise<void> {
  const faults: string[] = [];
  for (const id of await readdir(folderIn(home)).catch(() => [])) {
    const record = await store.get({ namespace, id });
    if (!record || record.cwd !== options.cwd || isUnderWay(record)) continue;
    const state = foldRun(id, await store.read(record));
    if (!state.finished || !(await takeNote(home, id))) continue;
    try {
      await bringHome(id, state, await equipRun(state.charter, settle(options), []));
    } catch (error) {
      const mayPass = error instanceof RemoteFault && Date.now() - record.updatedAt < PATIENCE_MS;
      if (mayPass) await leaveNote(home, id);
      const fate = mayPass ? "is not here yet" : "was not brought here";
      faults.push(`The work of run ${id} is on the remote, and ${fate}: ${messageOf(error)}`);
    }
  }
  if (faults.length > 0) throw new Error(faults.join("\n"));
}
