import {
  chmodSync,
  closeSync,
  copyFileSync,
  existsSync,
  fstatSync,
  ftruncateSync,
  openSync,
  readSync,
  writeSync,
} from "node:fs";
import { PAGE_BYTES } from "../connection.js";
import { type Frame, readLog } from "../log-frames.js";

const MAGIC = "SQLite format 3\0";
const HEADER_BYTES = 100;
/** Where the header has the format's version and the application's id. */
const MARKS = [60, 72] as const;
/** SQLite refuses a whole schema if one of its tables starts past the end of the file. */
const LEAST_BYTES = 256 * PAGE_BYTES;
/** No store comes near this, so a frame that names a later page has a damaged header. */
const LAST_PAGE = 2 ** 28;

/** Which commits of the log to take. */
export type Reach = "all" | "before the damage";

function applyCommits(file: number, frames: Iterable<Frame>, reach: Reach): void {
  let pending: Frame[] = [];
  for (const frame of frames) {
    if (reach !== "all" && !frame.isIntact) return;
    pending.push(frame);
    if (!(frame.isCommit && frame.isIntact)) continue;
    for (const { pageNumber, page, isIntact } of pending) {
      if (pageNumber < 1 || pageNumber > LAST_PAGE) continue;
      // The page as it was before would pass for whole.
      writeSync(file, isIntact ? page : Buffer.alloc(PAGE_BYTES), 0, PAGE_BYTES, (pageNumber - 1) * PAGE_BYTES);
    }
    pending = [];
  }
}

/**
 * Makes a copy of a damaged store that SQLite will open. It gets the commits of the log, and the header of `blank`, the
 * first page of a new store. `withSchema` takes the rest of that page too, which says where each table starts.
 */
export function patchUp(path: string, copy: string, blank: Buffer, withSchema: boolean, reach: Reach): void {
  if (existsSync(path)) {
    copyFileSync(path, copy);
    chmodSync(copy, 0o600);
  }
  const file = openSync(copy, existsSync(copy) ? "r+" : "w+", 0o600);
  try {
    readLog(`${path}-wal`, ({ frames }) => applyCommits(file, frames, reach));
    const own = Buffer.alloc(HEADER_BYTES);
    readSync(file, own, 0, HEADER_BYTES, 0);
    const start = Buffer.from(blank.subarray(0, withSchema ? PAGE_BYTES : HEADER_BYTES));
    // It has no log, and as many pages as its length allows.
    start.fill(1, 18, 20).fill(0, 28, 32);
    if (own.toString("latin1").startsWith(MAGIC)) own.copy(start, MARKS[0], ...MARKS);
    writeSync(file, start, 0, start.length, 0);
    ftruncateSync(file, Math.max(LEAST_BYTES, fstatSync(file).size));
  } finally {
    closeSync(file);
  }
}
