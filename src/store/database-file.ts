import { accessSync, closeSync, constants, existsSync, openSync, realpathSync, rmSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, StoreError } from "../core/errors.js";
import { BUSY_TIMEOUT_MS, Connection } from "./connection.js";
import { GroupCommit } from "./group-commit.js";
import { MIGRATIONS, migrate } from "./migrations.js";
import type { ReadOnlyView } from "./read-only.js";
import { type Driver, loadDriver } from "./sqlite-driver.js";
import { isLocked, isUnwritable, storageFault } from "./storage-fault.js";

/** A write-ahead log that has outgrown this is moved into the database, and cut back to it. */
export const LOG_LIMIT_BYTES = 4 * 1024 * 1024;
/** The least that a write adds to the log: a page of a table and one of an index. */
const MIN_WRITE_BYTES = 8192;
const CHECK_EVERY_BYTES = LOG_LIMIT_BYTES / 8;

/** Tells a file from a later one of the same name. An inode is not reused while we hold it open. */
function identityOf(path: string): string | undefined {
  try {
    const { dev, ino } = statSync(path, { bigint: true });
    return `${dev}:${ino}`;
  } catch {
    return undefined;
  }
}

/** SQLite gives its other files this one's mode. One that exists is not opened: closing it would drop our locks. */
export function createPrivately(path: string): void {
  try {
    closeSync(openSync(path, "wx", 0o600));
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
    // SQLite would quietly open it read-only, and the run would fail at its first write.
    accessSync(path, constants.R_OK | constants.W_OK);
  }
}

/** `file` is the store at `path`, or a copy of it. */
function connect(driver: Driver, path: string, file: string = path): Connection {
  const connection = new Connection(driver, file);
  try {
    migrate(connection, path, MIGRATIONS);
    connection.exec(`PRAGMA store.journal_size_limit = ${LOG_LIMIT_BYTES}`);
    return connection;
  } catch (error) {
    connection.close();
    throw error;
  }
}

/** If the file is a link, its log lies beside the target. */
const targetOf = (path: string): string => (existsSync(path) ? realpathSync.native(path) : path);

interface ReadOnly extends ReadOnlyView {
  /** Why it could not be opened for writing. */
  readonly cause: unknown;
}

/** The life of the database on disk: opening it, keeping its log short, and noticing that it has gone. */
export class DatabaseFile {
  private readonly driver: Driver;
  readonly path: string;
  private readonly identities: ReadonlyMap<string, string | undefined>;
  private readonly readOnly: ReadOnly | undefined;
  private connection: Connection | undefined;
  /** Starts full, so that a process which writes only once still does its share of the upkeep. */
  private uncheckedBytes = CHECK_EVERY_BYTES;
  private readonly group = new GroupCommit<(connection: Connection) => void>(
    (works) =>
      this.write((connection) =>
        connection.transaction("IMMEDIATE", () => {
          for (const work of works) work(connection);
        }),
      ),
    (error) => error instanceof StoreError && isLocked(error.cause),
  );

  private constructor(driver: Driver, path: string, readOnly?: ReadOnly) {
    this.driver = driver;
    this.path = path;
    this.readOnly = readOnly;
    this.connection = readOnly?.connection ?? connect(driver, path);
    const files = readOnly ? [path] : [path, `${path}-wal`, `${path}-shm`];
    this.identities = new Map(files.map((file) => [file, identityOf(file)]));
  }

  /** One that cannot be written is opened for reading, and refuses each write. */
  static async open(path: string): Promise<DatabaseFile> {
    const driver = await loadDriver();
    try {
      const target = targetOf(path);
      // These are there only while another process has the store open, or after a crash.
      if (existsSync(`${target}-wal`) || existsSync(`${target}-shm`)) (await import("./check-log.js")).checkLog(target);
      return await DatabaseFile.openToWrite(driver, path).catch(async (cause: unknown) => {
        if (!isUnwritable(cause) || !existsSync(target)) throw cause;
        const { viewReadOnly } = await import("./read-only.js");
        const view = viewReadOnly(target, (file) => connect(driver, target, file));
        return new DatabaseFile(driver, target, { ...view, cause });
      });
    } catch (error) {
      throw storageFault("open", path, error);
    }
  }

  private static async openToWrite(driver: Driver, path: string): Promise<DatabaseFile> {
    const deadline = performance.now() + BUSY_TIMEOUT_MS;
    for (;;) {
      try {
        createPrivately(path);
        return new DatabaseFile(driver, targetOf(path));
      } catch (error) {
        // Turning a new file to WAL mode fails at once, without waiting, while another process reads it.
        if (!isLocked(error) || performance.now() > deadline) throw error;
        await sleep(5 + Math.random() * 20);
      }
    }
  }

  /** Whether it is open, and still the file that its path names. */
  get isCurrent(): boolean {
    return this.connection !== undefined && this.isInPlace(this.path) && this.readOnly?.isCurrent() !== false;
  }

  read<T>(work: (connection: Connection) => T): T {
    this.group.flush();
    try {
      return work(this.connected());
    } catch (error) {
      throw storageFault("read", this.path, error);
    }
  }

  /** `work` makes a transaction of its own if it needs one. It reports anything large with `wrote`. */
  write<T>(work: (connection: Connection) => T): T {
    this.group.flush();
    try {
      const connection = this.connected();
      if (this.readOnly) throw this.readOnly.cause;
      if (this.uncheckedBytes >= CHECK_EVERY_BYTES) this.maintain(connection);
      this.uncheckedBytes += MIN_WRITE_BYTES;
      return work(connection);
    } catch (error) {
      throw storageFault("write to", this.path, error);
    }
  }

  /** Runs `work` in a transaction that it may share with others, before any later read or write. */
  writeSoon(work: (connection: Connection) => void): Promise<void> {
    this.uncheckedBytes += MIN_WRITE_BYTES;
    return this.group.add(work);
  }

  wrote(bytes: number): void {
    this.uncheckedBytes += bytes;
  }

  /** Moves the log into the database now, which is when a database that has lost pages gets shorter. */
  flush(): void {
    this.write((connection) => this.checkpoint(connection));
  }

  close(): void {
    this.group.flush();
    const { connection } = this;
    if (connection === undefined) return;
    this.connection = undefined;
    try {
      // The log of a database that has gone would be replayed into whichever takes its place.
      if (!this.isInPlace(this.path)) {
        for (const file of this.identities.keys()) if (this.isInPlace(file)) rmSync(file, { force: true });
      }
      connection.close();
    } catch (error) {
      throw storageFault("close", this.path, error);
    }
  }

  private connected(): Connection {
    if (this.connection) return this.connection;
    throw new StoreError(`The store ${this.path} was closed, or its file was deleted. Open it again.`);
  }

  private isInPlace(file: string): boolean {
    const identity = identityOf(file);
    return identity !== undefined && identity === this.identities.get(file);
  }

  /** Runs before a write, because it is the first write after a checkpoint that starts the log afresh. */
  private maintain(connection: Connection): void {
    const gone = [this.path, `${this.path}-wal`].find((file) => !this.isInPlace(file));
    if (gone)
      throw new StoreError(`The store's file ${gone} was deleted or replaced while in use. Start Gatework again.`);
    if (statSync(`${this.path}-wal`).size > LOG_LIMIT_BYTES) this.checkpoint(connection);
    this.uncheckedBytes = 0;
  }

  /**
   * Before SQLite 3.51.3, a checkpoint that starts while another process resets the log can lose commits. Only a
   * writer resets it, so a second connection holds the write lock meanwhile. The blocking kinds of checkpoint are no
   * substitute: when they cannot get that lock, they go on without it.
   */
  private checkpoint(connection: Connection): void {
    const guard = new Connection(this.driver, this.path);
    try {
      guard.transaction("IMMEDIATE", () => connection.exec("PRAGMA store.wal_checkpoint(PASSIVE)"));
    } finally {
      guard.close();
    }
  }
}
