import { messageOf, StoreError } from "../core/errors.js";
import { isLocked } from "./storage-fault.js";

export type SqlValue = string | number | null | Uint8Array;

/** A blob as it is read: libsql gives an `ArrayBuffer`. */
export type SqlBytes = Uint8Array | ArrayBuffer;

const UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/**
 * For text that was selected `AS BLOB`, and throws if it is damaged. Given text that is not UTF-8, libsql aborts the
 * process and node:sqlite quietly changes it.
 */
export const textOf = (bytes: SqlBytes): string => UTF8.decode(bytes);

/** A statement that has thrown can be run again, and leaves nothing half done on its connection. */
export interface Statement {
  /** Returns how many rows changed. */
  run(values: readonly SqlValue[]): number;
  all(values: readonly SqlValue[]): unknown[];
}

export interface Handle {
  exec(sql: string): void;
  prepare(sql: string): Statement;
  close(): void;
}

/** Opens a connection whose main database is empty and in memory. */
export type Driver = () => Handle;

type NodeSqlite = typeof import("node:sqlite");
type Libsql = typeof import("libsql");

/** Loading is synchronous, so no other code can see `emitWarning` while it is swapped. */
function loadNodeSqlite(): NodeSqlite | undefined {
  const { emitWarning } = process;
  process.emitWarning = (warning: string | Error, ...rest: unknown[]): void => {
    const isHidden = rest[0] === "ExperimentalWarning" && String(warning).startsWith("SQLite");
    if (!isHidden) Reflect.apply(emitWarning, process, [warning, ...rest]);
  };
  try {
    return process.getBuiltinModule("node:sqlite");
  } finally {
    process.emitWarning = emitWarning;
  }
}

function nodeHandle({ DatabaseSync }: NodeSqlite): Handle {
  const database = new DatabaseSync(":memory:");
  return {
    exec: (sql): void => database.exec(sql),
    close: (): void => database.close(),
    prepare(sql): Statement {
      const statement = database.prepare(sql);
      return {
        run: (values): number => Number(statement.run(...values).changes),
        all: (values): unknown[] => statement.all(...values),
      };
    },
  };
}

/** libsql aborts the process on a value that it does not expect, such as a boolean. */
function libsqlValue(value: SqlValue): SqlValue {
  if (typeof value === "string" || typeof value === "number" || value === null) return value;
  if (value instanceof Uint8Array) return Buffer.from(value.buffer, value.byteOffset, value.byteLength);
  throw new TypeError(`A value of type ${typeof value} cannot be stored`);
}

/** Values always go in an array, because a lone Buffer aborts the process. `get` is unused: it adds `_metadata`. */
function libsqlHandle(Database: Libsql): Handle {
  const database = new Database(":memory:");

  /**
   * libsql leaves a write that met a lock active, and later writes then succeed without ever committing. It has no
   * way to reset a statement short of running it, so it is run once more where it must fail before it writes.
   */
  function orReset<T>(execute: () => T): T {
    try {
      return execute();
    } catch (error) {
      if (!isLocked(error)) throw error;
      database.exec("PRAGMA query_only = ON");
      try {
        execute();
      } catch {
        // This failure is what ends the statement.
      }
      database.exec("PRAGMA query_only = OFF");
      throw error;
    }
  }

  return {
    exec: (sql): void => void database.exec(sql),
    close: (): void => void database.close(),
    prepare(sql): Statement {
      const statement = database.prepare(sql);
      return {
        run: (values): number => orReset(() => statement.run(values.map(libsqlValue)).changes),
        all: (values): unknown[] => orReset(() => statement.all(values.map(libsqlValue))),
      };
    },
  };
}

export async function loadDriver(): Promise<Driver> {
  const builtin = loadNodeSqlite();
  if (builtin) return () => nodeHandle(builtin);
  try {
    const { default: Database } = await import("libsql");
    return () => libsqlHandle(Database);
  } catch (cause) {
    throw new StoreError(
      `Node ${process.versions.node} has no built-in SQLite, and the optional package libsql did not load ` +
        `(${messageOf(cause).split("\n", 1)[0]}). Use Node 22.13 or newer, or install again with --include=optional.`,
      { cause },
    );
  }
}
