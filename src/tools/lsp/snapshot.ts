import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { setImmediate as yieldTurn } from "node:timers/promises";
import { eachFile, scopeOf } from "../ripgrep.js";
import type { ToolContext } from "../tool.js";
import { rootsOf } from "./launch.js";
import { lspError, type ServerSpec, serves } from "./servers.js";

/** For each file that bears on a server's answers, a stamp that changes when it does. */
export type Snapshot = ReadonlyMap<string, string>;

/** Too large to walk for each call. Lock files show when they change. */
const INSTALLED = ["node_modules", ".venv", "site-packages", "__pycache__", "target/debug", "target/release"];
const STATS_PER_TURN = 1000;

/** The real paths that ripgrep prints for these arguments, less those that the sandbox hides. */
export async function listFiles(folder: string, args: readonly string[], context: ToolContext): Promise<string[]> {
  const scope = await scopeOf(folder, undefined, context);
  const paths: string[] = [];
  const skipped = INSTALLED.map((name) => `--glob=!**/${name}/`);
  const warning = scope && (await eachFile([...skipped, ...args], scope, context, ({ real }) => paths.push(real) > 0));
  // A folder that cannot be listed is closed to the server too, but a list that was cut short would hide changes.
  if (warning?.startsWith("Stopped")) throw lspError(`${folder} has too many files to follow. Use Grep.`);
  return paths;
}

/** It covers what git ignores, since generated code is imported like any other. */
export async function snapshotOf(spec: ServerSpec, context: ToolContext): Promise<Snapshot> {
  const snapshot = new Map<string, string>();
  for (const root of rootsOf(context)) {
    const all = await listFiles(root, ["--files", "--no-ignore"], context);
    const paths = all.filter((path) => serves(spec, path) || spec.projectFiles?.test(basename(path)));
    if (serves(spec, ".js")) paths.push(join(root, "node_modules"));
    for (const [index, path] of paths.entries()) {
      if (index % STATS_PER_TURN === 0) await yieldTurn();
      const stats = statSync(path, { throwIfNoEntry: false });
      if (stats) snapshot.set(path, `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`);
    }
  }
  return snapshot;
}

/** The source files that were edited, or `undefined` if more has happened: a file came or went, or a setting changed. */
export function editsBetween(before: Snapshot, after: Snapshot, spec: ServerSpec): string[] | undefined {
  const changed = [...after.keys()].filter((path) => before.get(path) !== after.get(path));
  const isEdit = (path: string): boolean => before.has(path) && serves(spec, path);
  return before.size === after.size && changed.every(isEdit) ? changed : undefined;
}
