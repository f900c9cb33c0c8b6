import { HeadAndTail } from "../../core/text.js";
import { fromRaw, type RawPath } from "./raw-path.js";
import type { Repository } from "./repository.js";
import { type GitPlace, git, records } from "./run-git.js";

export interface FileChange {
  readonly path: string;
  readonly status: "added" | "modified" | "deleted" | "renamed";
  readonly from?: string;
  /** Lines. Both counts are 0 for a binary file. */
  readonly insertions: number;
  readonly deletions: number;
}

export interface TreeEntry {
  readonly mode: string;
  readonly id: string;
}

export interface EntryChange {
  readonly path: string;
  readonly before: TreeEntry | undefined;
  readonly after: TreeEntry | undefined;
}

export interface RawChange {
  readonly before: (TreeEntry & { readonly path: RawPath }) | undefined;
  readonly after: (TreeEntry & { readonly path: RawPath }) | undefined;
}

const PLAIN = ["--no-ext-diff", "--no-textconv", "--ignore-submodules=none"];
const DIFF = ["diff-tree", "-r", "-z", "--raw", ...PLAIN];
const STATUSES: Readonly<Record<string, FileChange["status"]>> = { A: "added", D: "deleted", R: "renamed" };

export async function changesBetween(repository: Repository, from: string, to: string): Promise<FileChange[]> {
  const fields = records(await git(repository, [...DIFF, "--numstat", "-M", "--end-of-options", from, to, "--"]));
  let at = 0;
  const next = (): string => fields[at++] ?? "";

  // All raw records come first, then the counts in the same order.
  const files: Omit<FileChange, "insertions" | "deletions">[] = [];
  while (fields[at]?.startsWith(":")) {
    const status = STATUSES[next().split(" ")[4]?.[0] ?? ""] ?? "modified";
    files.push(status === "renamed" ? { from: next(), path: next(), status } : { path: next(), status });
  }
  return files.map((file) => {
    const [insertions, deletions] = next().split("\t");
    if (file.status === "renamed") at += 2;
    return { ...file, insertions: Number(insertions) || 0, deletions: Number(deletions) || 0 };
  });
}

/** The entries that differ between two trees. No attribute, setting or guess about renames has a say in it. */
export async function entriesChanged(repository: Repository, from: string, to: string): Promise<EntryChange[]> {
  const entry = (file: TreeEntry | undefined): TreeEntry | undefined => file && { mode: file.mode, id: file.id };
  return (await rawChanges(repository, from, to, false)).map(({ before, after }) => ({
    path: fromRaw((after ?? before)?.path ?? ""),
    before: entry(before),
    after: entry(after),
  }));
}

/** The files that differ between two trees, under names that find their way back to the disk. */
export async function rawChanges(
  place: GitPlace,
  from: string,
  to: string,
  findRenames: boolean,
): Promise<RawChange[]> {
  const renames = findRenames ? ["-M", "--no-rename-empty"] : ["--no-renames"];
  const fields = records(await git(place, [...DIFF, ...renames, "--end-of-options", from, to, "--"]), "latin1");
  const file = (path = "", mode = "", id = ""): RawChange["after"] =>
    Number(mode) === 0 ? undefined : { path, mode, id };
  const changes: RawChange[] = [];
  for (let at = 0; at < fields.length; ) {
    const [oldMode, newMode, oldId, newId, status] = (fields[at++] ?? "").slice(1).split(" ");
    const oldPath = fields[at++];
    const newPath = status?.startsWith("R") ? fields[at++] : oldPath;
    changes.push({ before: file(oldPath, oldMode, oldId), after: file(newPath, newMode, newId) });
  }
  return changes;
}

/** A unified diff for people and judges. One over `maxBytes` loses its middle, and says so. */
export async function diffText(repository: Repository, from: string, to: string, maxBytes: number): Promise<string> {
  const patch = ["-c", "core.quotePath=false", "diff-tree", "-r", "--patch", "-M", "--no-color", ...PLAIN];
  const kept = new HeadAndTail(maxBytes);
  await git(repository, [...patch, "--end-of-options", from, to, "--"], { onStdout: (chunk) => kept.add(chunk) });
  return kept.toString();
}
