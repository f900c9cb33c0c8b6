import { StoreError } from "../../core/errors.js";
import { hashOf } from "../../core/hash.js";
import { fenceColumn, fencedOut } from "../fences.js";
import type { MemoryEntry, MemoryFilter, MemoryHit, MemorySearch, NewMemory } from "../memory/entry.js";
import { thisProcess } from "../owner.js";
import type { Query } from "../queries.js";
import { busyFault, idTaken, inUse, lostLease, usedLately } from "../refusals.js";
import {
  type ChargeRow,
  chargeOf,
  type EventRow,
  eventColumns,
  eventOf,
  fromColumn,
  type JournalRow,
  liveOwner,
  recordOf,
  toColumn,
} from "../rows.js";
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
} from "../store.js";
import { Database, fenceArguments } from "./database.js";
import { findEntries, getEntry, listEntries, putEntries } from "./memories.js";
import { eventsQuery, listQuery, SELECT_JOURNALS } from "./queries.js";

/** A blob travels as base64 inside a `jsonb`, which holds 256 MiB. */
const MAX_BLOB_BYTES = 128 << 20;

type TimedRow = JournalRow & { readonly now_ms: number };

const keyColumns = ({ namespace, id }: JournalKey): JournalKey => ({
  namespace: toColumn(namespace),
  id: toColumn(id),
});

const digestColumns = ({ status, summary }: Digest): object => ({
  status: toColumn(status),
  summary: JSON.stringify(summary),
});

/** Opens the store in the database at `url`, making it if need be. The caller closes it. */
export async function openStore(url: string): Promise<PostgresStore> {
  return new PostgresStore(await Database.open(url));
}

/** The store in a PostgreSQL database, for any number of hosts. What each write does is in `schema.ts`. */
export class PostgresStore implements Store {
  constructor(
    private readonly database: Database,
    private readonly behind?: Fence,
  ) {}

  get isOpen(): boolean {
    return this.database.isOpen;
  }

  create(journal: NewJournal, events: readonly JournalEvent[]): Promise<Lease> {
    return this.writing(async () => {
      const { namespace, id, kind, parent, cwd } = journal;
      const args = {
        ...{ ...keyColumns(journal), ...digestColumns(journal), ...this.ownership },
        kind: toColumn(kind),
        parent: parent === undefined ? null : toColumn(parent),
        cwd: toColumn(cwd),
        events: events.map(eventColumns),
      };
      const { database, behind } = this;
      if (!(await database.inTurn(journal, () => database.write("create_journal", args, behind)))) throw idTaken(id);
      return { namespace, id, token: 1 };
    });
  }

  claim(key: JournalKey): Promise<Lease | undefined> {
    return this.writing(async () => {
      const { token } = await this.unlessHeld<{ token?: number }>("claim", key, this.ownership, busyFault);
      return token === undefined ? undefined : { namespace: key.namespace, id: key.id, token };
    });
  }

  renew(lease: Lease): Promise<void> {
    return this.writing(async () => {
      if (!(await this.withLease("renew", lease, { leaseMs: LEASE_MS }))) throw lostLease(lease);
    });
  }

  entrust(lease: Lease): Promise<void> {
    return this.writing(async () => {
      if (!(await this.withLease("entrust", lease, {}, this.behind))) throw lostLease(lease);
    });
  }

  fence(fence: Fence): Promise<Store> {
    return this.writing(async () => {
      const args = { ...fenceArguments(fence), fence: fenceColumn(fence) };
      if (!(await this.database.write("raise_fence", args, this.behind))) throw fencedOut(fence);
      return new PostgresStore(this.database, fence);
    });
  }

  async release(lease: Lease): Promise<void> {
    await this.writing(() => this.withLease("release", lease, {}));
  }

  append(lease: Lease, events: readonly JournalEvent[], digest?: Digest): Promise<void> {
    return this.writing(async () => {
      const args = { events: events.map(eventColumns), ...(digest && digestColumns(digest)) };
      if (!(await this.withLease("append", lease, args, this.behind))) throw lostLease(lease);
    });
  }

  remove(key: JournalKey, updatedBefore: number = Number.POSITIVE_INFINITY): Promise<void> {
    return this.writing(async () => {
      const args = { before: String(updatedBefore) };
      const { recent } = await this.unlessHeld<{ recent?: JournalRow }>("remove_journal", key, args, inUse);
      if (recent) throw usedLately(recent);
    });
  }

  async get(key: JournalKey): Promise<JournalRecord | undefined> {
    const sql = `${SELECT_JOURNALS} WHERE namespace = $1 AND id = $2`;
    const query = (): Query => ({ sql, values: [toColumn(key.namespace), toColumn(key.id)] });
    return (await this.select(query, (row: TimedRow) => recordOf(row, row.now_ms), key))[0];
  }

  list(query: JournalQuery): Promise<JournalRecord[]> {
    return this.select(
      () => listQuery(query),
      (row: TimedRow) => recordOf(row, row.now_ms),
    );
  }

  read(key: JournalKey, options: EventQuery = {}): Promise<StoredEvent[]> {
    return this.select<EventRow, StoredEvent>(() => eventsQuery(key, options), eventOf, key);
  }

  listCharges({ namespace, after, limit }: ChargeQuery): Promise<StoredCharge[]> {
    const sql = `SELECT seq, at_ms, charge FROM gatework.events
      WHERE namespace = $1 AND charge IS NOT NULL AND (at_ms, seq) > ($2, $3) ORDER BY at_ms, seq LIMIT $4`;
    const query = (): Query => ({ sql, values: [toColumn(namespace), after.at, after.seq, limit] });
    return this.select<ChargeRow, StoredCharge>(query, chargeOf);
  }

  listNamespaces(): Promise<string[]> {
    const sql = "SELECT namespace FROM gatework.journals UNION SELECT namespace FROM gatework.blobs";
    return this.select(
      () => ({ sql, values: [] }),
      (row: { namespace: string }) => fromColumn(row.namespace),
    );
  }

  putBlob(namespace: string, bytes: Uint8Array): Promise<string> {
    return this.writing(async () => {
      if (bytes.length > MAX_BLOB_BYTES)
        throw new StoreError(
          `A value of ${Math.ceil(bytes.length / 2 ** 20)} MiB is over the ${MAX_BLOB_BYTES >> 20} MiB that the PostgreSQL store takes. ` +
            "Have the step write it to a file instead.",
        );
      const sha256 = hashOf(bytes);
      const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("base64");
      await this.database.write("put_blob", { namespace: toColumn(namespace), sha256, bytes: text });
      return sha256;
    });
  }

  async getBlob(namespace: string, sha256: string): Promise<Uint8Array | undefined> {
    const sql = "SELECT encode(bytes, 'base64') AS text FROM gatework.blobs WHERE namespace = $1 AND sha256 = $2";
    const query = (): Query => ({ sql, values: [toColumn(namespace), toColumn(sha256)] });
    return (await this.select(query, ({ text }: { text: string }) => new Uint8Array(Buffer.from(text, "base64"))))[0];
  }

  listBlobs(namespace: string, after: string, limit: number): Promise<BlobRecord[]> {
    const sql = `SELECT sha256, length(bytes) AS bytes, put_ms AS "putAt" FROM gatework.blobs
      WHERE namespace = $1 AND sha256 > $2 ORDER BY sha256 LIMIT $3`;
    return this.reading(() => this.database.query(sql, [toColumn(namespace), toColumn(after), limit]));
  }

  removeBlob(namespace: string, sha256: string, putBefore: number): Promise<boolean> {
    return this.writing(() => {
      const args = { namespace: toColumn(namespace), sha256: toColumn(sha256), before: String(putBefore) };
      return this.database.write("remove_blob", args);
    });
  }

  putMemories(namespace: string, memories: readonly NewMemory[]): Promise<MemoryEntry[]> {
    return this.writing(() => putEntries(this.database, namespace, memories, this.behind));
  }

  getMemory(namespace: string, id: string): Promise<MemoryEntry | undefined> {
    return this.reading(() => getEntry(this.database, namespace, id));
  }

  deleteMemory(namespace: string, id: string): Promise<boolean> {
    return this.writing(() => this.database.write("delete_memory", keyColumns({ namespace, id }), this.behind));
  }

  listMemories(filter: MemoryFilter): Promise<MemoryEntry[]> {
    return this.reading(() => listEntries(this.database, filter));
  }

  searchMemories(search: MemorySearch): Promise<MemoryHit[]> {
    return this.reading(() => findEntries(this.database, search));
  }

  /** The server's autovacuum reuses the space. To give it back would lock every other host out. */
  async compact(): Promise<void> {}

  close(): Promise<void> {
    return this.database.close();
  }

  private get ownership(): object {
    return { owner: JSON.stringify(thisProcess()), leaseMs: LEASE_MS, fence: this.behind && fenceColumn(this.behind) };
  }

  private reading<T>(work: () => Promise<T>): Promise<T> {
    return this.database.call("read", work);
  }

  private writing<T>(work: () => Promise<T>): Promise<T> {
    return this.database.call("write to", work);
  }

  /** With `of`, it sees this process's earlier writes to that journal, awaited or not, as in the embedded store. */
  private select<Row, T>(query: () => Query, parse: (row: Row) => T, of?: JournalKey): Promise<T[]> {
    return this.reading(async () => {
      const { sql, values } = query();
      if (of) await this.database.written(of);
      return (await this.database.query<Row>(sql, values)).map((row) => parse(row));
    });
  }

  /** Resolves with whether the lease was current. */
  private withLease(action: string, lease: Lease, args: object, behind?: Fence): Promise<boolean> {
    const all = { ...keyColumns(lease), token: lease.token, ...args };
    return this.database.inTurn(lease, () => this.database.write(action, all, behind));
  }

  /** For an action that an owner prevents. It is sent again for each owner that is known here to have gone. */
  private unlessHeld<T>(action: string, key: JournalKey, args: object, refusal: typeof busyFault): Promise<T> {
    return this.database.inTurn(key, async () => {
      for (const gone: unknown[] = []; ; ) {
        const all = { ...keyColumns(key), ...args, gone };
        const answer = await this.database.write<T & { held?: JournalRow }>(action, all, this.behind);
        if (!answer.held) return answer;
        // The database has found that the lease has not run out, whatever the time is here.
        const owner = liveOwner(answer.held, Number.NEGATIVE_INFINITY);
        if (owner) throw refusal(answer.held, owner);
        gone.push(answer.held.owner);
      }
    });
  }
}
