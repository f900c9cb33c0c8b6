import { readFileSync, statSync } from "node:fs";
import { decodeSaved } from "./decode-saved.js";
import { messageOf } from "./errors.js";

const MAX_BYTES = 1 << 20;

/** A file of settings that a person wrote, where an empty one means `{}`. No error quotes it, since it may hold a key. */
export function readJsonFile(path: string): unknown {
  const stats = statSync(path);
  if (!stats.isFile()) throw new Error("it is not a regular file. Make it a JSON file.");
  if (stats.size > MAX_BYTES) throw new Error("it is over 1 MiB. Keep only settings in it.");
  const { text } = decodeSaved(readFileSync(path));
  try {
    return text.trim() ? JSON.parse(text) : {};
  } catch (error) {
    const position = /position \d+/.exec(messageOf(error))?.[0];
    throw new Error(
      `it is not valid${position ? ` at ${position}` : ""}. It must be plain JSON: no comments, and no comma before a closing bracket.`,
    );
  }
}
