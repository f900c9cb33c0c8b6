import { mkdir, readdir, rm, rmdir, stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { BusyError, codeOf } from "../../core/errors.js";
import { hashOf } from "../../core/hash.js";
import { inTurn } from "../../core/in-turn.js";
import { hasOwnerDied, ownedName } from "../owner.js";
import type { Repository } from "./repository.js";

const HEARTBEAT_MS = 5000;
const ABANDONED_MS = 60_000;
const WAIT_MS = 15 * 60_000;
const POLL_MS = 40;
/** No git command holds the lock of one branch for this long. */
const BRANCH_LOCK_MS = 2000;

/**
 * Runs `work` while no other work on `subject` runs, in this process or another. Each contender puts a claim in a
 * folder, and goes ahead only if it is alone there, so clearing a dead process's claim can never evict a live one.
 */
export function exclusively<T>(repository: Repository, subject: string, work: () => Promise<T>): Promise<T> {
  const folder = join(repository.commonDir, `gatework-${hashOf(subject).slice(0, 16)}.lock`);
  return inTurn(folder, async () => {
    const name = ownedName();
    const claim = join(folder, name);
    const deadline = performance.now() + WAIT_MS;
    const heartbeat = setInterval(() => utimes(claim, new Date(), new Date()).catch(() => {}), HEARTBEAT_MS).unref();
    try {
      while (!(await tryClaim(folder, name))) {
        if (performance.now() > deadline)
          throw new BusyError(`Another process is still working on ${subject}. Try again when it has finished.`);
        await sleep(POLL_MS * (0.5 + Math.random()));
      }
      return await work();
    } finally {
      clearInterval(heartbeat);
      await rm(claim, { force: true });
      await rmdir(folder).catch(() => {});
    }
  });
}

/** Removes the lock that a killed git left on a run's own branch, after giving a live git time to finish. */
export async function clearBranchLock(repository: Repository, branch: string): Promise<void> {
  const path = join(repository.commonDir, "refs/heads", `${branch}.lock`);
  const deadline = performance.now() + BRANCH_LOCK_MS;
  for (let age = await ageMs(path); age !== undefined; age = await ageMs(path)) {
    if (age > BRANCH_LOCK_MS || performance.now() > deadline) return rm(path, { force: true });
    await sleep(POLL_MS);
  }
}

async function tryClaim(folder: string, name: string): Promise<boolean> {
  try {
    await mkdir(folder, { recursive: true });
    await writeFile(join(folder, name), "");
  } catch (error) {
    // The last holder has just removed the folder.
    if (codeOf(error) === "ENOENT" && (await ageMs(join(folder, ".."))) !== undefined) return false;
    throw error;
  }
  const rivals = (await readdir(folder)).filter((other) => other !== name);
  if (rivals.length === 0) return true;
  await rm(join(folder, name));
  for (const rival of rivals) {
    const path = join(folder, rival);
    if (hasOwnerDied(rival) || ((await ageMs(path)) ?? 0) > ABANDONED_MS) await rm(path, { force: true });
  }
  return false;
}

function ageMs(path: string): Promise<number | undefined> {
  return stat(path).then(
    ({ mtimeMs }) => Date.now() - mtimeMs,
    () => undefined,
  );
}
