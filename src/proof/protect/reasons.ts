import { count, headline } from "../../core/text.js";
import { shellQuote } from "../../workspace/command.js";
import type { EntryChange } from "../../workspace/git/diff.js";
import type { Tree } from "./comparison.js";
import type { Line } from "./lines.js";

const MAX_QUOTED_LINES = 8;
const MAX_QUOTE_LENGTH = 200;

/** The reason for a file that is protected as a whole. `role` completes "which …". */
export function wholeFileReason(change: EntryChange, base: Tree, role: string): string {
  const verb = change.before ? (change.after ? "changed" : "deleted or moved") : "added";
  return `You ${verb} ${change.path}, which ${role}.\n${undo(change, base)}`;
}

export function undo({ path, before }: EntryChange, base: Tree): string {
  const flag = /[*?[\\]|^:/.test(path) ? " --literal-pathspecs" : "";
  return before
    ? `Restore it by running this in the repository's top folder: git${flag} restore --source=${shellQuote(base.id)} -- ${shellQuote(path)}`
    : `Remove it by running this in the repository's top folder: rm -r -- ${shellQuote(path)}`;
}

/** The remedy for a file of which only a part is protected. */
export function undoPart(path: string, base: Tree): string {
  return `Put that back as git show ${shellQuote(`${base.id}:${path}`)} prints it. The rest of the file may change.`;
}

export function listLines(lines: readonly Omit<Line, "key">[]): string {
  const quoted = lines
    .slice(0, MAX_QUOTED_LINES)
    .map(({ number, text }) => `  line ${number}: ${headline(text, MAX_QUOTE_LENGTH) || "(blank)"}`);
  if (lines.length > quoted.length) quoted.push(`  and ${count(lines.length - quoted.length, "more line")}`);
  return quoted.join("\n");
}
