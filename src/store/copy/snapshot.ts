import { existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { ConfigurationError } from "../../core/errors.js";
import { checkLog } from "../check-log.js";
import { Connection } from "../connection.js";
import { MIGRATIONS, migrate, pragma, usableVersion } from "../migrations.js";
import { type Driver, loadDriver, type SqlValue } from "../sqlite-driver.js";
import { storageFault } from "../storage-fault.js";

const PAGE_ROWS = 500;
const PAGE_BYTES = 4 * 1024 * 1024;

/** The column that makes a row large. */
const BULK = { journals: "summary", events: "body", blobs: "bytes", memories: "body" } as const;

/** An embedded store as it was at one moment, in the latest format. Nothing is written to it. */
export class Snapshot {
  private readonly original: Connection;
  private readonly dataVersion: number;
  private reader: Connection;
  private scratch: string | undefined;

  private constructor(
    driver: Driver,
    readonly path: string,
  ) {
    this.original = new Connection(driver, path);
    this.reader = this.original;
    try {
      this.dataVersion = pragma(this.original, "data_version");
      if (usableVersion(this.original, path, MIGRATIONS.length) < MIGRATIONS.length) this.readUpgradedCopy(driver);
      this.reader.exec("BEGIN DEFERRED");
    } catch (error) {
      this.close();
      throw error;
    }
  }

  static async open(path: string): Promise<Snapshot> {
    if (!existsSync(path))
      throw new ConfigurationError(`There is no embedded store at ${path}. Name the folder that has it with --from.`);
    const driver = await loadDriver();
    return reading(path, () => {
      checkLog(realpathSync(path));
      return new Snapshot(driver, path);
    });
  }

  get lastSeq(): number {
    return this.all<{ seq: number | null }>("SELECT max(seq) AS seq FROM events")[0]?.seq ?? 0;
  }

  /** The rows that have these values, in the order that they were written, a few megabytes at a time. */
  *pages<Row>(table: keyof typeof BULK, having: Readonly<Record<string, string>> = {}): Generator<Row[]> {
    const from = `FROM ${table} WHERE ${[...Object.keys(having).map((name) => `${name} = ?`), "rowid > ?"].join(" AND ")}`;
    const sizes = `SELECT rowid AS place, length(${BULK[table]}) AS size ${from} ORDER BY rowid LIMIT ${PAGE_ROWS}`;
    const after = (place: number): SqlValue[] => [...Object.values(having), place];
    for (let last = 0, isMore = true; isMore; ) {
      const ahead = this.all<{ place: number; size: number }>(sizes, after(last));
      isMore = ahead.length === PAGE_ROWS;
      let [count, bytes] = [0, 0];
      for (const row of ahead) {
        [count, bytes] = [count + 1, bytes + row.size];
        if (bytes < PAGE_BYTES && row !== ahead.at(-1)) continue;
        yield this.all<Row>(`SELECT * ${from} ORDER BY rowid LIMIT ?`, [...after(last), count]);
        [last, count, bytes] = [row.place, 0, 0];
      }
    }
  }

  /** Ends the snapshot, and says whether the store is still as it showed it. */
  finish(): boolean {
    return reading(this.path, () => {
      this.reader.exec("COMMIT");
      return pragma(this.original, "data_version") === this.dataVersion;
    });
  }

  close(): void {
    for (const connection of new Set([this.reader, this.original])) {
      try {
        connection.exec("ROLLBACK");
      } catch {
        // It had no transaction open.
      }
      connection.close();
    }
    if (this.scratch) rmSync(this.scratch, { recursive: true, force: true });
  }

  /** Migrating the store itself would shut out the Gatework that wrote it. */
  private readUpgradedCopy(driver: Driver): void {
    this.scratch = mkdtempSync(join(dirname(this.path), "store-copy-"));
    const copy = join(this.scratch, "upgraded.db");
    this.original.run("VACUUM store INTO ?", [copy]);
    this.reader = new Connection(driver, copy);
    migrate(this.reader, copy, MIGRATIONS);
  }

  private all<Row>(sql: string, values?: readonly SqlValue[]): Row[] {
    return reading(this.path, () => this.reader.all<Row>(sql, values));
  }
}

function reading<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw storageFault("read", path, error);
  }
}
