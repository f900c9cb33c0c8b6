import type { DefinitionType, ResolvedDefinition } from "../../review/definition.js";
import type { IntegrityError } from "../../review/errors.js";
import { shellQuote } from "../../workspace/command.js";
import { type LockEntry, SOURCES } from "./lockfile.js";
import { matching, type NamedRef } from "./parse-ref.js";
import { integrityError, isSameHash } from "./pins.js";

const UPGRADE = "which an upgrade of Gatework can do";

/** The entry that this very range came to when it was locked, else the one that a search would choose. */
export function lockedFor(
  entries: readonly LockEntry[],
  { name, range }: NamedRef,
  types: readonly DefinitionType[],
): LockEntry | undefined {
  const fitting = types.flatMap((type) => {
    const named = entries.filter((entry) => entry.name === name && entry.type === type && entry.file === undefined);
    const allowed = SOURCES.flatMap((source) =>
      matching(
        named.filter((entry) => entry.source === source),
        range,
      ),
    );
    return named.find(({ ranges }) => ranges.includes(range)) ?? allowed[0] ?? [];
  });
  return fitting.sort((a, b) => SOURCES.indexOf(a.source) - SOURCES.indexOf(b.source))[0];
}

export function checkLockedText(definition: ResolvedDefinition, entry: LockEntry): void {
  if (isSameHash(entry.hash, definition.hash)) return;
  const reason =
    definition.source !== entry.source
      ? `now comes from ${definition.location}, and was locked from the ${entry.source} source with other content`
      : entry.source === "bundled"
        ? `is bundled and has changed since it was locked, ${UPGRADE}`
        : `has changed since it was locked (${definition.location})`;
  throw broken(entry, reason, { kind: "yaml", expected: entry.hash, actual: definition.hash });
}

export function checkLockedPrompt({ promptHash }: ResolvedDefinition, entry: LockEntry): void {
  if ((entry.promptHash ?? promptHash) === undefined || isSameHash(entry.promptHash, promptHash)) return;
  const reason = `is unchanged, but the prompt that is composed from it is not the locked one, ${UPGRADE}`;
  throw broken(entry, reason, { kind: "prompt", expected: entry.promptHash ?? "", actual: promptHash });
}

export function lockedIsGone(entry: LockEntry, search: string): IntegrityError {
  const reason =
    entry.source === "bundled"
      ? `is locked but is no longer bundled, ${UPGRADE}`
      : `is locked, from ${entry.registry ?? `the ${entry.source} source`}, but was not found`;
  const mayBeUnnamed = entry.registry === undefined && ["git", "http", "local"].includes(entry.source);
  const unnamed = mayBeUnnamed ? " Check that its registry or folder is given here too." : "";
  const hint = entry.source === "server" ? " Check that GATEWORK_SERVER_URL names that server." : unnamed;
  return broken(entry, reason, { kind: "yaml", expected: entry.hash }, search + hint);
}

export function notLocked(definition: ResolvedDefinition, ref: string): IntegrityError {
  const { type, name, version, location, hash } = definition;
  const argument = /^[\w@./-]+$/.test(ref) ? ref : shellQuote(ref);
  return integrityError(
    `The ${type} ${name}@${version} (${location}) is not in .gatework/lock.json. If you mean to use it, run \`gatework lock ${argument}\`.`,
    definition,
    { kind: "yaml", expected: "", actual: hash },
  );
}

function broken(
  entry: LockEntry,
  reason: string,
  facts: Parameters<typeof integrityError>[2],
  detail?: string,
): IntegrityError {
  const { type, name, version } = entry;
  const advice = `If that is intended, run \`gatework lock --update ${name}\`.`;
  const sentences = [`The ${type} ${name}@${version} ${reason}.`, detail, advice];
  return integrityError(sentences.filter(Boolean).join(" "), entry, facts);
}
