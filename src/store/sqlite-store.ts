import { StoreError } from "../core/errors.js";
import { once } from "../core/values.js";
import { type Connection, PAGE_BYTES } from "./connection.js";
import type { DatabaseFile } from "./database-file.js";
import { checkFence, fenceColumn, raiseFence } from "./fences.js";
import type { MemoryEntry, MemoryFilter, MemoryHit, MemorySearch, NewMemory } from "./memory/entry.js";
import { thisProcess } from "./owner.js";
import { chargesQuery, eventsQuery, listQuery } from "./queries.js";
import { busyFault, idTaken, inUse, lostLease, usedLately } from "./refusals.js";
import {
  type ChargeRow,
  chargeOf,
  ENTRUSTED,
  type EventColumns,
  type EventRow,
  eventColumns,
  eventOf,
  fromColumn,
  type JournalRow,
  liveOwner,
  recordOf,
  toColumn,
} from "./rows.js";
import { type SqlBytes, type SqlValue, textOf } from "./sqlite-driver.js";
import { RECOVER, storageFault } from "./storage-fault.js";
import {
  type BlobRecord,
  type ChargeQuery,
  type Digest,
  type EventQuery,
  type Fence,
  type JournalEvent,
  type JournalKey,
  type JournalQuery,
  type JournalRecord,
  LEASE_MS,
  type Lease,
  type NewJournal,
  type Store,
  type StoredCharge,
  type StoredEvent,
} from "./store.js";

/** With this many journals being written, appends share their commits. With fewer, the wait would gain nothing. */
const CROWD = 8;

const BY_KEY = "namespace = ? AND id = ?";
/** Matches a journal only while the lease is current, so that the check and the write are one statement. */
const BY_LEASE = `${BY_KEY} AND token = ? AND owner IS NOT NULL`;

const INSERT_JOURNAL = `INSERT INTO journals
  (namespace, id, kind, parent, cwd, status, summary, created_us, updated_us, token, owner, expires_ms, fence)
  VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`;
const INSERT_EVENT = `INSERT INTO events (namespace, journal, step, type, at_ms, body, charge)
  SELECT namespace, id, ?, ?, ?, ?, ? FROM journals WHERE ${BY_LEASE}`;
const UPDATE_DIGEST = `UPDATE journals SET status = ?, summary = ?, updated_us = ? WHERE ${BY_LEASE}`;
const CHECK_LEASE = `UPDATE journals SET token = token WHERE ${BY_LEASE}`;
const DELETE_FENCES = "DELETE FROM fences WHERE namespace = ? AND journal = ?";
// Some versions of node:sqlite bind empty bytes as NULL.
const INSERT_BLOB = `INSERT INTO blobs VALUES (?, ?, coalesce(?, x''), ?)
  ON CONFLICT DO UPDATE SET put_ms = max(put_ms, excluded.put_ms)`;
const LIST_BLOBS = `SELECT sha256, length(bytes) AS bytes, put_ms AS putAt FROM blobs INDEXED BY blobs_by_name
  WHERE namespace = ? AND sha256 > ? ORDER BY sha256 LIMIT ?`;

const loadEntries = once(() => import("./memory/sqlite-entries.js"));
const loadSearch = once(() => import("./memory/sqlite-search.js"));

/** `node:crypto` is loaded here because most runs store no blob, and it adds to start-up time. */
const blobName = (bytes: Uint8Array): string => process.getBuiltinModule("node:crypto").hash("sha256", bytes);

function keyValues({ namespace, id }: JournalKey): SqlValue[] {
  return [toColumn(namespace), toColumn(id)];
}

function findJournal(connection: Connection, key: JournalKey): JournalRow | undefined {
  return connection.all<JournalRow>(`SELECT * FROM journals WHERE ${BY_KEY}`, keyValues(key))[0];
}

/** Runs a statement that ends in `BY_LEASE`, and says whether the lease was current. */
function runFenced(connection: Connection, lease: Lease, sql: string, values: readonly SqlValue[]): boolean {
  return connection.run(sql, [...values, ...keyValues(lease), lease.token]) > 0;
}

/** The store on one SQLite file. Calls take effect whole, and in their order. */
export class SqliteStore implements Store {
  private readonly file: DatabaseFile;
  private readonly behind: Fence | undefined;
  /** The ids of the journals that are being written. */
  private readonly held = new Set<string>();
  private lastStampUs = 0;
  /** Leases whose release could not be written, as on a full disk. A claim need not wait for them to run out. */
  private readonly unreleased = new Set<Lease>();

  constructor(file: DatabaseFile, behind?: Fence) {
    this.file = file;
    this.behind = behind;
  }

  /** Whether it is open, and its file has been neither deleted nor replaced. */
  get isCurrent(): boolean {
    return this.file.isCurrent;
  }

  async create(journal: NewJournal, events: readonly JournalEvent[]): Promise<Lease> {
    const { namespace, id, kind, parent, cwd, status, summary } = journal;
    const lease = { namespace, id, token: 1 };
    this.transaction((connection) => {
      const stampUs = this.stampUs();
      const inserted = connection.run(INSERT_JOURNAL, [
        ...keyValues(journal),
        toColumn(kind),
        parent === undefined ? null : toColumn(parent),
        toColumn(cwd),
        toColumn(status),
        JSON.stringify(summary),
        stampUs,
        stampUs,
        lease.token,
        JSON.stringify(thisProcess()),
        Date.now() + LEASE_MS,
        this.fenceColumn,
      ]);
      if (inserted === 0) throw idTaken(id);
      for (const event of events) this.insertEvent(connection, lease, eventColumns(event));
    });
    this.held.add(id);
    return lease;
  }

  async claim(key: JournalKey): Promise<Lease | undefined> {
    if (this.unreleased.size > 0) await Promise.all([...this.unreleased].map((lease) => this.release(lease)));
    return this.transaction((connection) => {
      const row = findJournal(connection, key);
      if (row === undefined) return undefined;
      const owner = liveOwner(row, Date.now());
      if (owner) throw busyFault(row, owner);
      const token = row.token + 1;
      const values = [token, JSON.stringify(thisProcess()), Date.now() + LEASE_MS, this.fenceColumn, ...keyValues(key)];
      connection.run(`UPDATE journals SET token = ?, owner = ?, expires_ms = ?, fence = ? WHERE ${BY_KEY}`, values);
      this.held.add(key.id);
      return { namespace: key.namespace, id: key.id, token };
    });
  }

  async renew(lease: Lease): Promise<void> {
    if (!this.update(lease, "expires_ms = ?", [Date.now() + LEASE_MS])) throw lostLease(lease);
  }

  async entrust(lease: Lease): Promise<void> {
    this.held.delete(lease.id);
    const sql = `UPDATE journals SET owner = ?, fence = NULL WHERE ${BY_LEASE}`;
    if (!this.transaction((connection) => runFenced(connection, lease, sql, [ENTRUSTED]))) throw lostLease(lease);
  }

  async fence(fence: Fence): Promise<Store> {
    this.transaction((connection) => raiseFence(connection, fence));
    return new SqliteStore(this.file, fence);
  }

  async release(lease: Lease): Promise<void> {
    this.held.delete(lease.id);
    this.unreleased.add(lease);
    this.update(lease, "owner = NULL, fence = NULL", []);
    this.unreleased.delete(lease);
  }

  async append(lease: Lease, events: readonly JournalEvent[], digest?: Digest): Promise<void> {
    const write = this.appending(lease, events, digest);
    if (this.behind) this.transaction(write);
    else if (this.held.size >= CROWD) await this.file.writeSoon(write);
    else if (events.length === 1 && !digest) this.file.write(write);
    else this.transaction(write);
  }

  async remove(key: JournalKey, updatedBefore: number = Number.POSITIVE_INFINITY): Promise<void> {
    this.transaction((connection) => {
      const root = findJournal(connection, key);
      // A late attempt can raise a fence for a journal that has already gone.
      if (!root) connection.run(DELETE_FENCES, keyValues(key));
      const family = root ? [root] : [];
      for (const row of family) {
        if (liveOwner(row, Date.now())) throw inUse(row);
        if (row.updated_us >= updatedBefore * 1000) throw usedLately(row);
        const values = [row.namespace, row.id];
        connection.run(`DELETE FROM journals WHERE ${BY_KEY}`, values);
        connection.run(DELETE_FENCES, values);
        const deleted = connection.run("DELETE FROM events WHERE namespace = ? AND journal = ?", values);
        this.file.wrote((deleted + 8) * PAGE_BYTES);
        family.push(...connection.all<JournalRow>("SELECT * FROM journals WHERE namespace = ? AND parent = ?", values));
      }
    });
  }

  async get(key: JournalKey): Promise<JournalRecord | undefined> {
    return this.file.read((connection) => {
      const row = findJournal(connection, key);
      return row && recordOf(row, Date.now());
    });
  }

  async list(query: JournalQuery): Promise<JournalRecord[]> {
    return this.file.read((connection) => {
      const { sql, values } = listQuery(query);
      return connection.all<JournalRow>(sql, values).map((row) => recordOf(row, Date.now()));
    });
  }

  async read(key: JournalKey, options: EventQuery = {}): Promise<StoredEvent[]> {
    return this.file.read((connection) => {
      const { sql, values } = eventsQuery(key, options);
      return connection
        .all<Omit<EventRow, "body"> & { bytes: SqlBytes }>(sql, values)
        .map(({ seq, journal, at_ms, bytes }) => eventOf({ seq, journal, at_ms, body: textOf(bytes) }));
    });
  }

  async listCharges(query: ChargeQuery): Promise<StoredCharge[]> {
    return this.file.read((connection) => {
      const { sql, values } = chargesQuery(query);
      return connection.all<ChargeRow>(sql, values).map(chargeOf);
    });
  }

  async listNamespaces(): Promise<string[]> {
    const sql = "SELECT DISTINCT namespace FROM journals UNION SELECT DISTINCT namespace FROM blobs";
    return this.file.read((connection) =>
      connection.all<{ namespace: string }>(sql).map(({ namespace }) => fromColumn(namespace)),
    );
  }

  async putBlob(namespace: string, bytes: Uint8Array): Promise<string> {
    return this.file.write((connection) => {
      const sha256 = blobName(bytes);
      connection.run(INSERT_BLOB, [toColumn(namespace), sha256, bytes, Date.now()]);
      this.file.wrote(bytes.length);
      return sha256;
    });
  }

  async getBlob(namespace: string, sha256: string): Promise<Uint8Array | undefined> {
    return this.file.read((connection) => {
      const sql = "SELECT bytes FROM blobs WHERE namespace = ? AND sha256 = ?";
      const [row] = connection.all<{ bytes: SqlBytes }>(sql, [toColumn(namespace), toColumn(sha256)]);
      const bytes = row && new Uint8Array(row.bytes);
      if (bytes && blobName(bytes) !== sha256) throw new StoreError(`The blob ${sha256} is damaged. ${RECOVER}`);
      return bytes;
    });
  }

  async listBlobs(namespace: string, after: string, limit: number): Promise<BlobRecord[]> {
    const values = [toColumn(namespace), toColumn(after), limit];
    return this.file.read((connection) => connection.all<BlobRecord>(LIST_BLOBS, values).map((row) => ({ ...row })));
  }

  async removeBlob(namespace: string, sha256: string, putBefore: number): Promise<boolean> {
    const sql = "DELETE FROM blobs WHERE namespace = ? AND sha256 = ? AND put_ms < ?";
    return this.file.write((connection) => connection.run(sql, [toColumn(namespace), toColumn(sha256), putBefore]) > 0);
  }

  async putMemories(namespace: string, memories: readonly NewMemory[]): Promise<MemoryEntry[]> {
    const { putEntry } = await loadEntries();
    return this.transaction((connection) =>
      memories.map((memory) => putEntry(connection, namespace, memory, (bytes) => this.file.wrote(bytes))),
    );
  }

  async getMemory(namespace: string, id: string): Promise<MemoryEntry | undefined> {
    const { getEntry } = await loadEntries();
    return this.file.read((connection) => getEntry(connection, namespace, id));
  }

  async deleteMemory(namespace: string, id: string): Promise<boolean> {
    const { deleteEntry } = await loadEntries();
    return this.transaction((connection) => deleteEntry(connection, namespace, id) !== undefined);
  }

  async listMemories(filter: MemoryFilter): Promise<MemoryEntry[]> {
    const { listEntries } = await loadEntries();
    return this.file.read((connection) => listEntries(connection, filter));
  }

  async searchMemories(search: MemorySearch): Promise<MemoryHit[]> {
    const { findEntries } = await loadSearch();
    return this.file.read((connection) => connection.transaction("DEFERRED", () => findEntries(connection, search)));
  }

  async compact(): Promise<void> {
    const { compact } = await import("./compact.js");
    await compact(this.file);
  }

  async close(): Promise<void> {
    this.file.close();
  }

  private transaction<T>(work: (connection: Connection) => T): T {
    return this.file.write((connection) =>
      connection.transaction("IMMEDIATE", () => {
        if (this.behind) checkFence(connection, this.behind);
        return work(connection);
      }),
    );
  }

  private get fenceColumn(): string | null {
    return this.behind ? fenceColumn(this.behind) : null;
  }

  private update(lease: Lease, changes: string, values: readonly SqlValue[]): boolean {
    const sql = `UPDATE journals SET ${changes} WHERE ${BY_LEASE}`;
    return this.file.write((connection) => runFenced(connection, lease, sql, values));
  }

  private insertEvent(connection: Connection, lease: Lease, { step, type, body, charge }: EventColumns): void {
    const values = [step, type, Date.now(), body, charge];
    if (!runFenced(connection, lease, INSERT_EVENT, values)) throw lostLease(lease);
    this.file.wrote(body.length);
  }

  /** The write may be done later, so what it writes is turned into text now. */
  private appending(lease: Lease, events: readonly JournalEvent[], digest?: Digest): (connection: Connection) => void {
    try {
      const rows = events.map(eventColumns);
      const summary = digest && [toColumn(digest.status), JSON.stringify(digest.summary)];
      return (connection) => {
        const isCurrent = summary
          ? runFenced(connection, lease, UPDATE_DIGEST, [...summary, this.stampUs()])
          : rows.length > 0 || runFenced(connection, lease, CHECK_LEASE, []);
        if (!isCurrent) throw lostLease(lease);
        for (const row of rows) this.insertEvent(connection, lease, row);
      };
    } catch (error) {
      throw storageFault("write to", this.file.path, error);
    }
  }

  /** The time, with the microseconds counting up within a millisecond so that "newest first" has no ties. */
  private stampUs(): number {
    const nowMs = Date.now();
    this.lastStampUs = Math.floor(this.lastStampUs / 1000) === nowMs ? this.lastStampUs + 1 : nowMs * 1000;
    return this.lastStampUs;
  }
}
