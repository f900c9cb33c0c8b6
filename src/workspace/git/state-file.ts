import { readFile } from "node:fs/promises";
import { codeOf, GateworkError, messageOf } from "../../core/errors.js";
import { publishFile } from "../../core/publish-file.js";

/** What `writeState` last wrote there, if anything. */
export async function readState<T>(path: string): Promise<T | undefined> {
  try {
    return JSON.parse(await readFile(path, "utf8")) as T;
  } catch (cause) {
    if (codeOf(cause) === "ENOENT") return undefined;
    throw new GateworkError("GIT_ERROR", `Cannot read ${path}: ${messageOf(cause)}`, { cause });
  }
}

/** A crash leaves either the old state or the new. */
export function writeState<T>(path: string, state: T): Promise<void> {
  return publishFile(path, JSON.stringify(state));
}
