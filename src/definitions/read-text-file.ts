import { readFileSync, statSync } from "node:fs";
import { relative } from "node:path";
import { decodeSaved, GUESSED } from "../core/decode-saved.js";
import { DefinitionError, messageOf } from "../core/errors.js";
import { hashOf } from "../core/hash.js";

export const MAX_DEFINITION_BYTES = 5_000_000;

export interface TextFile {
  /** Its name in messages. */
  readonly label: string;
  readonly text: string;
  /** Of its bytes. */
  readonly sha256: string;
  readonly warnings: readonly string[];
}

/** Reads a definition or a part of one, however it was saved. Throws `DefinitionError`. */
export function readTextFile(file: string, cwd: string): TextFile {
  const label = labelOf(file, cwd);
  try {
    const stats = statSync(file);
    // Reading a pipe or a device may never end. A folder fails by itself, with a code that callers know.
    if (!stats.isFile() && !stats.isDirectory()) throw new Error("this is a pipe or a device. Name a plain file");
    if (stats.size > MAX_DEFINITION_BYTES) throw new Error("the file may be 5 MB at most. Split it up");
    const bytes = readFileSync(file);
    const { text, isGuessed } = decodeSaved(bytes);
    if (text.includes("\0")) throw new Error("this is not a text file. Save it as UTF-8");
    const warnings = isGuessed ? [`${label}: ${GUESSED}`] : [];
    return { label, text, sha256: hashOf(bytes), warnings };
  } catch (cause) {
    throw new DefinitionError([`${label}: ${messageOf(cause)}.`], { cause });
  }
}

export function labelOf(file: string, cwd: string): string {
  const nearby = relative(cwd, file);
  return nearby.startsWith("..") ? file : nearby;
}
