import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { foldersUpToRepository } from "../folder.js";
import { type Access, realPathOf, statOf } from "./access.js";

export interface Checkout {
  readonly root: string;
  readonly gitDir: string;
  /** The same as `gitDir`, unless this is a linked worktree. */
  readonly commonDir: string;
}

/** Read from the files rather than asked of git, which would run the repository's settings unconfined. */
export function checkoutAround(folder: string): Checkout | undefined {
  const root = foldersUpToRepository(folder)?.at(-1);
  if (root === undefined) return undefined;
  const dotGit = join(root, ".git");
  const gitDir = pathIn(dotGit, "gitdir: ") ?? realPathOf(dotGit);
  // Anyone can write a `.git` file. Only a git folder that points back at it proves a linked worktree.
  const isLinked = basename(dirname(gitDir)) === "worktrees" && pathIn(join(gitDir, "gitdir"), "") === dotGit;
  return { root, gitDir, commonDir: isLinked ? dirname(dirname(gitDir)) : gitDir };
}

function pathIn(file: string, prefix: string): string | undefined {
  if (!statOf(file)?.isFile()) return undefined;
  const text = readFileSync(file, "utf8").replace(/[\r\n]+$/, "");
  return text.startsWith(prefix) ? realPathOf(resolve(dirname(file), text.slice(prefix.length))) : undefined;
}

/** What must stay read-only, because git outside the sandbox would run or trust it. */
export function trustedByGit({ root, gitDir, commonDir }: Checkout): string[] {
  const pointer = statOf(join(root, ".git"))?.isFile() ? [join(root, ".git")] : [];
  return [...pointer, ...(gitDir === commonDir ? settingsIn(gitDir) : [commonDir])].map(realPathOf);
}

function settingsIn(gitDir: string): string[] {
  if (!statOf(join(gitDir, "HEAD"))) return [];
  try {
    // What does not exist cannot be mounted read-only.
    for (const name of ["hooks", "info"]) mkdirSync(join(gitDir, name), { recursive: true });
  } catch {
    // Then no command can create it either.
  }
  const own = ["hooks", "info", "config", "config.worktree", "worktrees"].map((name) => join(gitDir, name));
  return [...own, ...submodulesIn(join(gitDir, "modules")).flatMap(settingsIn)];
}

/** A submodule's name can have slashes. */
function submodulesIn(folder: string): string[] {
  return foldersIn(folder).flatMap((each) => (statOf(join(each, "HEAD")) ? [each] : submodulesIn(each)));
}

function foldersIn(folder: string): string[] {
  if (!statOf(folder)?.isDirectory()) return [];
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? [join(folder, entry.name)] : [],
  );
}

const COPIED = ["HEAD", "index"];

/**
 * Gives a linked worktree's commands their own index, since even `git checkout -- file` has to lock and rewrite it.
 * The function returns the mounts for the next command, and starts afresh once the engine has committed.
 */
export function privateIndex(gitDir: string, scratch: string): () => Access[] {
  let copy: { stamp: string; source: string } | undefined;
  return () => {
    if (!statOf(gitDir)) return [];
    const names = readdirSync(gitDir).filter((name) => !name.endsWith(".lock"));
    const stamp = COPIED.map((name) => statOf(join(gitDir, name))?.ctimeMs).join();
    if (copy?.stamp !== stamp) {
      // A new folder each time: commands may have left links in the old one.
      const source = mkdtempSync(join(scratch, "git-"));
      for (const name of COPIED) if (names.includes(name)) copyWithTime(join(gitDir, name), join(source, name));
      copy = { stamp, source };
    }
    const kept = names.filter((name) => !COPIED.includes(name));
    return [
      { path: gitDir, mode: "write", source: copy.source },
      ...kept.map((name): Access => ({ path: join(gitDir, name), mode: "read" })),
    ];
  };
}

/** Git compares the index's time with each file's, to notice an edit that was made in the same instant. */
function copyWithTime(from: string, to: string): void {
  cpSync(from, to, { preserveTimestamps: true });
}
