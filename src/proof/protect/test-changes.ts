import { isUtf8 } from "node:buffer";
import { encodingByMark } from "../../core/text.js";
import type { EntryChange } from "../../workspace/git/diff.js";
import { type Comparison, isFile, isLink, isUtf16 } from "./comparison.js";
import { inTime } from "./in-time.js";
import { keepsAll, linesOf, lostLines } from "./lines.js";
import { listLines, undo } from "./reasons.js";

const CODE = /\.([cm]?[jt]sx?|py|go|rs|java|kt|rb|sh|bash|bats)$/;
const EXECUTABLE = "100755";

/** The reason to refuse a change to an existing test, fixture or snapshot, unless it only gained lines. */
export async function judgeTestFile(change: EntryChange, comparison: Comparison): Promise<string | undefined> {
  const harm = await harmTo(change, comparison);
  return harm && `${harm}\n${undo(change, comparison.base)}`;
}

async function harmTo(
  { path, before, after }: EntryChange,
  { base, tree, changes }: Comparison,
): Promise<string | undefined> {
  if (!before) return undefined;
  if (!after) {
    const copy = changes.find((change) => !change.before && change.after?.id === before.id);
    return copy ? `You renamed this test file to ${copy.path}.` : "You deleted or moved this test file.";
  }
  if (!isFile(before)) return "You changed what this link or submodule of the tests points to.";
  if (!isFile(after)) return `You replaced this test file with a ${isLink(after) ? "symlink" : "submodule"}.`;
  if (before.mode === EXECUTABLE && after.mode !== EXECUTABLE) return "You made this test file non-executable.";

  const [old, current] = await Promise.all([base.bytes(path), tree.bytes(path)]);
  if (old.equals(current)) return undefined;
  const isCode = CODE.test(path);
  if (!isCode && old.includes(0) && !encodingByMark(old)) return "You changed this binary file, which the tests use.";
  // Line endings mean nothing in code, but in data they may be what is tested.
  const [oldText, newText] = isCode
    ? [await base.text(path), await tree.text(path)]
    : [decodeExactly(old), decodeExactly(current)];
  // Plain lines first: an added comment can make an import one that is no longer taken apart.
  if (keepsAll(linesOf("", oldText), linesOf("", newText))) return undefined;
  const [oldLines, newLines] = inTime(() => [linesOf(path, oldText), linesOf(path, newText)]);
  if (keepsAll(oldLines, newLines)) return undefined;
  return `You changed, moved or removed existing lines of this test file:\n${listLines(lostLines(oldLines, newLines))}`;
}

/** Bytes that are not UTF-8 must stay distinct, not all become one replacement character. */
function decodeExactly(bytes: Buffer): string {
  if (isUtf16(bytes)) return new TextDecoder(encodingByMark(bytes), { ignoreBOM: true }).decode(bytes);
  return bytes.toString(isUtf8(bytes) ? "utf8" : "latin1");
}
