import { type Lock, type LockEntry, lockPath, readLock } from "../../definitions/registry/lockfile.js";
import { keyOf, makeLock } from "../../definitions/registry/make-lock.js";
import type { Registry } from "../../definitions/registry/registry.js";
import { replaceFile } from "../../workspace/files.js";

export interface LockReport {
  /** `outdated` is what a check finds when locking would write. */
  readonly status: "written" | "unchanged" | "outdated";
  readonly file: string;
  readonly definitions: readonly LockEntry[];
  readonly changes: readonly { readonly change: "added" | "changed" | "removed"; readonly definition: string }[];
  readonly warnings: readonly string[];
}

export async function lockDefinitions(
  registry: Registry,
  names: readonly string[],
  { check = false, update = false }: { check?: boolean; update?: boolean } = {},
): Promise<LockReport> {
  const file = lockPath(registry.places);
  const old = readLock(file);
  const { lock, warnings } = await makeLock(registry, { path: file, old, names, update });
  const isSame = JSON.stringify(lock) === JSON.stringify(old);
  if (!isSame && !check)
    await replaceFile({ real: file, shown: file }, Buffer.from(`${JSON.stringify(lock, null, 2)}\n`));
  const status = isSame ? "unchanged" : check ? "outdated" : "written";
  return { status, file, definitions: lock.definitions, changes: changesFrom(old, lock), warnings };
}

function changesFrom(old: Lock | undefined, lock: Lock): LockReport["changes"] {
  const textsOf = (entries: readonly LockEntry[] = []): Map<string, string> =>
    new Map(entries.map((entry) => [keyOf(entry), JSON.stringify(entry)]));
  const [before, after] = [textsOf(old?.definitions), textsOf(lock.definitions)];
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((definition) => before.get(definition) !== after.get(definition))
    .map((definition) => ({
      change: !before.has(definition) ? "added" : after.has(definition) ? "changed" : "removed",
      definition,
    }));
}
