import { accessSync, chmodSync, constants, copyFileSync, existsSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Connection } from "./connection.js";

/** A store that this process may read and not write. */
export interface ReadOnlyView {
  readonly connection: Connection;
  /** Whether opening the store again would show the same, and still not allow a write. */
  isCurrent(): boolean;
}

function isWritable(path: string): boolean {
  try {
    for (const each of [path, dirname(path)]) accessSync(each, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/**
 * SQLite can read the store only beside a log and its index, which it cannot make here. Without them no process has the
 * store open, so a private copy shows all that there is.
 */
export function viewReadOnly(path: string, connect: (path: string) => Connection): ReadOnlyView {
  if (existsSync(`${path}-shm`)) return { connection: connect(path), isCurrent: () => !isWritable(path) };
  const stamp = (): string =>
    [path, `${path}-wal`].map((file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs).join();
  const copiedAt = stamp();
  const scratch = mkdtempSync(join(tmpdir(), "gatework-store-"));
  try {
    const copy = join(scratch, "copy.db");
    for (const suffix of existsSync(`${path}-wal`) ? ["", "-wal"] : [""]) {
      copyFileSync(path + suffix, copy + suffix, constants.COPYFILE_FICLONE);
      chmodSync(copy + suffix, 0o600);
    }
    return { connection: connect(copy), isCurrent: () => !isWritable(path) && stamp() === copiedAt };
  } finally {
    // The connection keeps the files for as long as it needs them.
    rmSync(scratch, { recursive: true, force: true });
  }
}
