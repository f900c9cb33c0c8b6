import { existsSync, statSync } from "node:fs";
import { StoreError } from "../core/errors.js";
import { type Log, readLog } from "./log-frames.js";
import { RECOVER } from "./storage-fault.js";

/**
 * SQLite takes the first bad frame for the torn end of a crash, and drops all that follows. A writer builds only on a
 * commit that has taken effect, so one that is built on, at or past that frame, shows that committed work would go.
 */
function damageIn({ isHeaderIntact, frames }: Log): string | undefined {
  if (!isHeaderIntact) return "in its header";
  let [number, firstBad, followsCommit] = [0, 0, false];
  for (const { isIntact, isCommit } of frames) {
    number++;
    if (firstBad && followsCommit && isIntact) return `at frame ${firstBad}`;
    if (!isIntact) firstBad ||= number;
    followsCommit = isCommit;
  }
  return undefined;
}

function problemWith(path: string): string | undefined {
  const log = `${path}-wal`;
  // SQLite makes the log before its index, and removes it after.
  if (!existsSync(log) && existsSync(`${path}-shm`) && existsSync(path))
    return `its log ${log}, which had the latest writes, is missing. Put it back if you have it. If not:`;
  return readLog(log, (contents) => {
    if (!statSync(path, { throwIfNoEntry: false })?.size)
      return `it is missing or empty, and its log ${log} is not. Put it back, or to start afresh move the log away too. Or:`;
    const place = damageIn(contents);
    return place && `its log ${log}, which has the latest writes, is damaged ${place}.`;
  });
}

/** Refuses a store that SQLite would open without a word, and without some of what was committed to it. */
export function checkLog(path: string): void {
  const problem = problemWith(path);
  // Another process that is writing, opening or closing it can cause a false alarm, but not the same one each time.
  if (problem && problem === problemWith(path) && problem === problemWith(path))
    throw new StoreError(`Cannot open the store ${path}: ${problem} ${RECOVER}`);
}
