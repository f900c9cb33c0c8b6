import { constants, type Stats } from "node:fs";
import { access, type FileHandle, mkdir, open, readdir, rename, rm, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { codeOf } from "../core/errors.js";
import { inTurn as inTurnOf } from "../core/in-turn.js";
import { nearest } from "../core/suggest.js";
import { type ConfinedPath, fileError } from "./confine.js";

export async function statIfPresent(path: string): Promise<Stats | undefined> {
  try {
    return await stat(path);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw error;
  }
}

/** Throws when nothing is there, naming a neighbour that may have been meant. */
export async function statExisting({ real, shown }: ConfinedPath): Promise<Stats> {
  const stats = await statIfPresent(real);
  if (stats) return stats;
  const match = nearest(basename(real), await readdir(dirname(real)).catch(() => []));
  const hint = match === undefined ? "Find it with Glob." : `Did you mean ${join(dirname(shown), match)}?`;
  throw fileError(`${shown} does not exist. ${hint}`);
}

/** Reading a pipe or a device may never end. */
export function requireRegular({ shown }: ConfinedPath, stats: Stats): void {
  if (stats.isDirectory()) throw fileError(`${shown} is a folder. List its files with Glob.`);
  if (!stats.isFile()) throw fileError(`${shown} is a pipe, socket or device, not a regular file.`);
}

/** Opens a regular file for reading. The caller closes it. */
export async function openRegular(file: ConfinedPath): Promise<{ handle: FileHandle; size: number }> {
  const stats = await statExisting(file);
  requireRegular(file, stats);
  // The flags cover a file that has become a link or a pipe since it was checked.
  const handle = await open(file.real, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  return { handle, size: stats.size };
}

/**
 * Creates or replaces a file in one step, keeping its mode. A crash never leaves half a file, and a hard link's
 * other names, such as those in a package manager's shared store, keep the old content.
 */
export async function replaceFile(file: ConfinedPath, bytes: Uint8Array): Promise<void> {
  const old = await statIfPresent(file.real);
  if (old) {
    requireRegular(file, old);
    await access(file.real, constants.W_OK);
  } else await mkdir(dirname(file.real), { recursive: true });

  const draft = join(dirname(file.real), `.gatework-${crypto.randomUUID()}.tmp`);
  const handle = await open(draft, "wx", old ? 0o600 : 0o666);
  try {
    await handle.writeFile(bytes);
    if (old) {
      // Only root may give a file away; anyone else becomes its owner, as with most editors.
      await handle.chown(old.uid, old.gid).catch(() => {});
      await handle.chmod(old.mode & 0o7777);
    }
    await handle.close();
    await rename(draft, file.real);
  } catch (error) {
    await Promise.allSettled([handle.close(), rm(draft, { force: true })]);
    throw error;
  }
}

/** Runs `work` once all earlier work on the same real path, from any agent in this process, has ended. */
export function inTurn<T>({ real }: ConfinedPath, work: () => Promise<T>): Promise<T> {
  return inTurnOf(`file ${real}`, work);
}
