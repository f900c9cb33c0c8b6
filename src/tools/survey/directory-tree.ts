import { relative, sep } from "node:path";
import { count } from "../../core/text.js";
import { fileError } from "../../workspace/confine.js";
import { statExisting } from "../../workspace/files.js";
import { Listing } from "../listing.js";
import { eachFile, scopeOf } from "../ripgrep.js";
import type { ToolContext } from "../tool.js";

interface Folder {
  readonly folders: Map<string, Folder>;
  /** The first of its own files. */
  readonly files: string[];
  ownCount: number;
  total: number;
}

const MAX_LINES = 600;
const MAX_FILES_SHOWN = 50;

export async function directoryTree(path: string | undefined, depth: number, context: ToolContext): Promise<string> {
  const scope = await scopeOf(path, undefined, context);
  if (!scope || !(await statExisting(scope.root)).isDirectory()) throw fileError(`${path} is a file. Use FileInfo.`);
  const top = emptyFolder();
  const warning = await eachFile(["--files"], scope, context, ({ real }) => {
    add(top, relative(scope.root.real, real).split(sep), depth);
    return true;
  });

  // Fewer levels of everything say more than every level of the first folders.
  for (let levels = depth; ; levels--) {
    const listing = new Listing(MAX_LINES);
    for (const line of linesOf(scope.root.shown, top, levels, "")) if (!listing.add(line)) break;
    if (listing.isCut && levels > 1) continue;
    return listing.render(
      levels < depth && `Only ${count(levels, "level")} would fit. Give a folder further down as path.`,
      listing.isCut && "The list goes on. Use Glob to find the rest.",
      warning,
    );
  }
}

function emptyFolder(): Folder {
  return { folders: new Map(), files: [], ownCount: 0, total: 0 };
}

function add(folder: Folder, [name = "", ...rest]: readonly string[], depth: number): void {
  folder.total++;
  if (depth === 0) return;
  if (rest.length > 0) {
    const inner = folder.folders.get(name) ?? emptyFolder();
    folder.folders.set(name, inner);
    add(inner, rest, depth - 1);
  } else if (folder.ownCount++ < MAX_FILES_SHOWN) folder.files.push(name);
}

function* linesOf(name: string, folder: Folder, levels: number, indent: string): Generator<string> {
  yield `${indent}${onOneLine(name)}/ (${count(folder.total, "file")})`;
  if (levels === 0) return;
  for (const [inner, each] of folder.folders) yield* linesOf(inner, each, levels - 1, `${indent}  `);
  for (const file of folder.files) yield `${indent}  ${onOneLine(file)}`;
  if (folder.ownCount > folder.files.length)
    yield `${indent}  … and ${count(folder.ownCount - folder.files.length, "more file")}`;
}

function onOneLine(name: string): string {
  return /\p{Cc}/u.test(name) ? JSON.stringify(name) : name;
}
