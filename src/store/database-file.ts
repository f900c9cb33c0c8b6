import { accessSync, closeSync, constants, openSync, realpathSync, rmSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, StoreError } from "../core/errors.js";
import { BUSY_TIMEOUT_MS, Connection } from "./connection.js";
import { GroupCommit } from "./group-commit.js";
import { MIGRATIONS, migrate } from "./migrations.js";
import { type Driver, loadDriver } from "./sqlite-driver.js";
import { isLocked, storageFault } from "./storage-fault.js";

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
function createPrivately(path: string): void {
  try {
    closeSync(openSync(path, "wx", 0o600));
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
    // SQLite would quietly open it read-only, and the run would fail at its first write.
    accessSync(path, constants.R_OK | constants.W_OK);
  }
}

function connect(driver: Driver, path: string): Connection {
  const connection = new Connection(driver, path);
  try {
    migrate(connection, path, MIGRATIONS);
    connection.exec(`PRAGMA store.journal_size_limit = ${LOG_LIMIT_BYTES}`);
    return connection;
  } catch (error) {
    connection.close();
    throw error;
  }
}

/** The life of the database on disk: opening it, keeping its log short, and noticing that it has gone. */
export class DatabaseFile {
  private readonly driver: Driver;
  private readonly path: string;
  private readonly identities: ReadonlyMap<string, string | undefined>;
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

  private constructor(driver: Driver, path: string) {
    this.driver = driver;
    this.path = path;
    this.connection = connect(driver, path);
    this.identities = new Map([path, `${path}-wal`, `${path}-shm`].map((file) => [file, identityOf(file)]));
  }

  static async open(path: string): Promise<DatabaseFile> {
    const driver = await loadDriver();
    const deadline = performance.now() + BUSY_TIMEOUT_MS;
    for (;;) {
      try {
        createPrivately(path);
        // If the file is a link, its log lies beside the target.
        return new DatabaseFile(driver, realpathSync.native(path));
      } catch (error) {
        // Turning a new file to WAL mode fails at once, without waiting, while another process reads it.
        if (!isLocked(error) || performance.now() > deadline) throw storageFault("open", path, error);
        await sleep(5 + Math.random() * 20);
      }
    }
  }

  /** Whether it is open, and still the file that its path names. */
  get isCurrent(): boolean {
    return this.connection !== undefined && this.isInPlace(this.path);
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
    if (!this.isInPlace(this.path)) {
      throw new StoreError(`The store ${this.path} was deleted or replaced while in use. Start the run again.`);
    }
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
