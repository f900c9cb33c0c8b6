import { existsSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { formatDuration } from "../core/duration.js";
import { messageOf } from "../core/errors.js";
import { clip, headline } from "../core/text.js";
import { withinTime } from "../core/within-time.js";
import { type ConfinedPath, fileError } from "../workspace/confine.js";
import { requireRegular, statExisting, statIfPresent } from "../workspace/files.js";
import { runProcess } from "../workspace/process.js";
import { readable } from "./reachable.js";
import type { ToolContext } from "./tool.js";

const TIMEOUT_MS = 60_000;
/** A glob with many wildcards can take for ever to turn one name down. */
const MATCH_TIMEOUT_MS = 5000;
const FLAGS = ["--no-config", "--no-ignore-global", "--hidden", "--glob=!.git", "--sort=path", "--null"];

/** The files that a search covers. */
export interface Scope {
  readonly root: ConfinedPath;
  /** The name to show for a path that ripgrep printed, or `undefined` when the glob or the sandbox leaves it out. */
  select(path: string): string | undefined;
}

/** `undefined` when the glob starts with a folder that does not exist. */
export async function scopeOf(
  path: string | undefined,
  glob: string | undefined,
  context: ToolContext,
): Promise<Scope | undefined> {
  const start = readable(path || ".", context);
  const stats = await statExisting(start);
  if (!stats.isDirectory()) requireRegular(start, stats);

  const [, folder = "", rest = ""] = /^((?:(?!!)[^*?[{(\\/]*\/)*)(.*)$/s.exec(glob ?? "") ?? [];
  if (/(^|[/{,])\.\.($|[/},])/.test(rest)) throw fileError('A glob cannot use ".." there. Give the folder as path.');
  const root = stats.isDirectory() ? readable(resolve(start.real, folder), context) : start;
  if (!(await statIfPresent(root.real))) return undefined;

  const matches = await matcherFor(rest);
  const isAnchored = stats.isDirectory() && glob?.includes("/");
  return {
    root,
    select(found) {
      // Ripgrep follows no links below the root, so what it prints is a real path.
      if (context.sandbox?.hidden(found)) return undefined;
      const below = relative(root.real, found);
      return matches(isAnchored ? below : basename(found)) ? join(root.shown, below) : undefined;
    },
  };
}

/** Ripgrep's own `--glob` is no use here: whatever it matches is searched even when git ignores it. */
async function matcherFor(glob: string): Promise<(path: string) => boolean> {
  if (glob === "") return () => true;
  const { default: picomatch } = await import("picomatch");
  // Folders such as "(admin)" are common, and picomatch would read them as a group.
  const literal = glob.replace(/(?<![@!?*+\\])\(([^()|]*)\)/g, "\\($1\\)");
  // macOS may store an accent as a character of its own.
  const isMatch = picomatch(literal.normalize(), { dot: true, posix: true });
  return (path) => isMatch(path.normalize());
}

/**
 * Streams ripgrep's output to `take` until that returns false. Resolves with a warning when the search was
 * incomplete, and throws when it could not be made at all.
 */
export async function ripgrep(
  args: readonly string[],
  { root }: Scope,
  { abortSignal, sandbox }: ToolContext,
  take: (chunk: Buffer) => boolean,
): Promise<string | undefined> {
  const { rgPath } = await import("@vscode/ripgrep");
  const enough = new AbortController();
  let fault: unknown;
  // Inside a repository, this flag would also apply the .gitignore files above it.
  const outsideGit = isInRepository(root.real) ? [] : ["--no-require-git"];
  const { ending, exitCode, killedBy, stderr } = await runProcess(
    rgPath,
    [...FLAGS, ...outsideGit, ...args, "--", root.real],
    {
      cwd: "/",
      env: {},
      timeoutMs: TIMEOUT_MS,
      signal: AbortSignal.any(abortSignal ? [enough.signal, abortSignal] : [enough.signal]),
      maxOutputBytes: 4000,
      onOutput(chunk, stream) {
        if (stream !== "stdout" || enough.signal.aborted) return;
        try {
          if (withinTime("matching the glob", MATCH_TIMEOUT_MS, () => take(chunk))) return;
        } catch (error) {
          fault = error;
        }
        enough.abort();
      },
    },
  );
  if (fault) throw fileError(`The search was stopped: ${messageOf(fault)}. Use fewer wildcards.`);
  if (enough.signal.aborted || exitCode === 0 || exitCode === 1) return undefined;
  if (ending === "aborted") throw fileError("Cancelled.");
  if (ending === "timeout") return `Stopped after ${formatDuration(TIMEOUT_MS)}. Search a narrower path.`;
  // A complaint about one file starts with its path, and the rest of the search still stands.
  if (stderr.startsWith("rg: /"))
    // The path may be one that the sandbox hides.
    return `Some files could not be searched. ${sandbox ? "" : headline(stderr, 150)}`.trimEnd();
  throw fileError(`The search failed. ${clip(stderr.trim(), 2000) || `ripgrep ended with ${killedBy ?? exitCode}.`}`);
}

/** As `ripgrep`, for arguments that make it print paths alone. `take` gets those that the scope selects. */
export function eachFile(
  args: readonly string[],
  scope: Scope,
  context: ToolContext,
  take: (file: ConfinedPath) => boolean,
): Promise<string | undefined> {
  const decoder = new StringDecoder();
  let unfinished = "";
  return ripgrep(args, scope, context, (chunk) => {
    const paths = (unfinished + decoder.write(chunk)).split("\0");
    unfinished = paths.pop() ?? "";
    return paths.every((real) => {
      const shown = scope.select(real);
      return shown === undefined || take({ real, shown });
    });
  });
}

function isInRepository(path: string): boolean {
  return existsSync(join(path, ".git")) || (dirname(path) !== path && isInRepository(dirname(path)));
}
