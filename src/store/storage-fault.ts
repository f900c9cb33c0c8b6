import { codeOf, GateworkError, isDiskFull, messageOf, StoreError } from "../core/errors.js";

const ELSEWHERE = "set GATEWORK_HOME to another folder";
const LOCKED = "Another process holds its lock. Try again, or end that process.";
export const RECOVER = "Restore a backup, or save what can still be read with: gatework store recover";
const DAMAGED = `The file is damaged. ${RECOVER}`;
const FULL = `Free some disk space, or ${ELSEWHERE}.`;
const UNUSABLE = `Check that its folder is on a local disk that you can write to, or ${ELSEWHERE}.`;

const SQLITE_BUSY = 5;
const SQLITE_READONLY = 8;
const SQLITE_CANTOPEN = 14;
/** By SQLite's primary result code. */
const ADVICE: Readonly<Record<number, string>> = {
  [SQLITE_BUSY]: LOCKED,
  [SQLITE_READONLY]: UNUSABLE,
  // IOERR, which is also how a full disk shows while the log's index is made.
  10: `Check that its folder is on a local disk that has room and that you can write to, or ${ELSEWHERE}.`,
  11: DAMAGED, // CORRUPT
  13: FULL,
  [SQLITE_CANTOPEN]: UNUSABLE,
  26: DAMAGED, // NOTADB
};

/** node:sqlite calls it `errcode` and libsql `rawCode`. The higher bits only refine it. */
function resultCode(error: unknown): number {
  const { errcode, rawCode } = Object(error) as { errcode?: number; rawCode?: number };
  return (errcode ?? rawCode ?? 0) & 0xff;
}

export function isLocked(error: unknown): boolean {
  return resultCode(error) === SQLITE_BUSY;
}

export function isUnwritable(error: unknown): boolean {
  return (
    ["EROFS", "EACCES", "EPERM"].includes(codeOf(error) ?? "") ||
    [SQLITE_READONLY, SQLITE_CANTOPEN].includes(resultCode(error))
  );
}

function adviceFor(error: unknown): string | undefined {
  if (error instanceof Error && "syscall" in error) return isDiskFull(error) ? FULL : UNUSABLE;
  // SQLite does not check what is inside a value, so damage there shows only when we parse it.
  if (error instanceof SyntaxError || codeOf(error) === "ERR_ENCODING_INVALID_ENCODED_DATA") return DAMAGED;
  return ADVICE[resultCode(error)];
}

/** Any fault as a `StoreError` that names the file and what to do. Our own errors pass through. */
export function storageFault(
  action: "open" | "read" | "write to" | "close" | "recover",
  path: string,
  cause: unknown,
): Error {
  if (cause instanceof GateworkError) return cause;
  const message = `Cannot ${action} the store ${path}: ${messageOf(cause)}. ${adviceFor(cause) ?? ""}`;
  return new StoreError(message.trimEnd(), { cause });
}
