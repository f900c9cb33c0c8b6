import type { Driver, Handle, SqlValue, Statement } from "./sqlite-driver.js";

/** How long to wait for another process's lock. It is well under a lease, so that a wait cannot cost one. */
export const BUSY_TIMEOUT_MS = 10_000;

/** SQLite's default, which every store has. */
export const PAGE_BYTES = 4096;

/**
 * One SQLite connection, which prepares each statement once. Its methods throw the driver's own errors.
 *
 * The file is attached under the name `store`, which `CREATE` and `PRAGMA` must spell out. That is what lets it be
 * closed: libsql keeps a main database open until every statement has been garbage collected.
 */
export class Connection {
  private readonly handle: Handle;
  private readonly statements = new Map<string, Statement>();

  constructor(driver: Driver, path: string) {
    this.handle = driver();
    try {
      this.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
      this.run("ATTACH ? AS store", [path]);
      // See `DatabaseFile.checkpoint` for why SQLite may not checkpoint by itself.
      this.exec("PRAGMA wal_autocheckpoint = 0; PRAGMA store.synchronous = NORMAL");
    } catch (error) {
      this.handle.close();
      throw error;
    }
  }

  exec(sql: string): void {
    this.handle.exec(sql);
  }

  /** Returns how many rows changed. */
  run(sql: string, values: readonly SqlValue[] = []): number {
    return this.prepared(sql).run(values);
  }

  all<Row>(sql: string, values: readonly SqlValue[] = []): Row[] {
    return this.prepared(sql).all(values) as Row[];
  }

  /** `IMMEDIATE` takes the write lock first: a reader that tries to take it later fails without waiting. */
  transaction<T>(mode: "IMMEDIATE" | "DEFERRED", work: () => T): T {
    this.run(`BEGIN ${mode}`);
    try {
      const result = work();
      this.run("COMMIT");
      return result;
    } catch (error) {
      try {
        this.exec("ROLLBACK");
      } catch {
        // After some faults, such as a full disk, SQLite has already rolled back.
      }
      throw error;
    }
  }

  close(): void {
    this.statements.clear();
    try {
      this.exec("DETACH store");
    } finally {
      this.handle.close();
    }
  }

  private prepared(sql: string): Statement {
    let statement = this.statements.get(sql);
    if (statement === undefined) {
      statement = this.handle.prepare(sql);
      this.statements.set(sql, statement);
    }
    return statement;
  }
}
