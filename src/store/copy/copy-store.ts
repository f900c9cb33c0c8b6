import { join, resolve } from "node:path";
import type { QueryConfig, QueryResult } from "pg";
import { BusyError, StoreError } from "../../core/errors.js";
import { FILE_NAME } from "../open-store.js";
import { Database } from "../postgres/database.js";
import { memoryArguments } from "../postgres/memories.js";
import { type JournalRow, labelOf, liveOwner } from "../rows.js";
import { RECOVER } from "../storage-fault.js";
import {
  compareBlobs,
  compareJournals,
  compareMemories,
  JOURNAL_COLUMNS,
  type Keyed,
  nameOf,
  type Run,
  type SourceBlob,
  type SourceMemory,
  type Standing,
  type WholeEvent,
} from "./compare.js";
import { Snapshot } from "./snapshot.js";

export type Tally = Record<"journals" | "events" | "blobs" | "memories", number>;

export interface CopyReport {
  /** The embedded store's file. */
  readonly from: string;
  /** The database, without its password. */
  readonly to: string;
  readonly copied: Tally;
  /** What the database had already, exactly as it is in the embedded store. */
  readonly present: Tally;
}

const STATEMENT_TIMEOUT_MS = 300_000;
const BEGIN = `BEGIN ISOLATION LEVEL READ COMMITTED;
  SET LOCAL lock_timeout = '70s'; SET LOCAL idle_in_transaction_session_timeout = '60s';
  SELECT pg_advisory_xact_lock(hashtext('gatework.copy'), 0)`;
const NAMES_SHOWN = 5;

function listed(things: readonly string[]): string {
  const more = things.length > NAMES_SHOWN ? ` and ${things.length - NAMES_SHOWN} more` : "";
  return `${things.slice(0, NAMES_SHOWN).join(", ")}${more}`;
}

const label = (row: Keyed): string => labelOf({ kind: "memory", ...row });

const those = <Row>(rows: readonly Row[], standings: readonly Standing[], wanted: Standing): Row[] =>
  rows.filter((_, at) => standings[at] === wanted);

class Copy {
  readonly copied: Tally = { journals: 0, events: 0, blobs: 0, memories: 0 };
  readonly present: Tally = { ...this.copied };
  private readonly presentJournals = new Set<string>();

  constructor(
    private readonly source: Snapshot,
    private readonly database: Database,
    private readonly run: Run,
  ) {}

  async refuseConflicts(): Promise<void> {
    const conflicts: string[] = [];
    for (const rows of this.source.pages<JournalRow>("journals")) {
      const standings = await compareJournals(this.run, this.source, rows);
      conflicts.push(...those(rows, standings, "different").map(label));
      for (const row of those(rows, standings, "same")) this.presentJournals.add(nameOf(row));
    }
    for (const rows of this.source.pages<SourceMemory>("memories"))
      conflicts.push(...those(rows, await compareMemories(this.run, rows), "different").map(label));
    if (conflicts.length === 0) return;
    throw new StoreError(
      `The database at ${this.database.address} already has these with other contents: ${listed(conflicts)}. ` +
        "Nothing was copied. If this store was copied before, they have changed since. Otherwise, copy into an empty database.",
    );
  }

  async events(): Promise<void> {
    let offset: number | undefined;
    for (const rows of this.source.pages<WholeEvent>("events")) {
      const fresh = rows.filter(({ namespace, journal: id }) => !this.presentJournals.has(nameOf({ namespace, id })));
      this.count("events", rows, fresh);
      if (fresh.length === 0) continue;
      offset ??= await this.reserveNumbers(this.source.lastSeq);
      const moved = fresh.map((row) => ({ ...row, seq: row.seq + (offset as number) }));
      await this.insert("events", "seq, namespace, journal, step, type, at_ms, body, charge", moved);
    }
  }

  /** After the events, which it verifies too. */
  async journals(): Promise<void> {
    for (const rows of this.source.pages<JournalRow>("journals")) {
      const fresh = rows.filter((row) => !this.presentJournals.has(nameOf(row)));
      this.count("journals", rows, fresh);
      await this.insert("journals", JOURNAL_COLUMNS.join(", "), fresh);
      this.verify(fresh.map(label), await compareJournals(this.run, this.source, fresh));
    }
  }

  async memories(): Promise<void> {
    const add = "SELECT gatework.add_memory(m->>'namespace', m, m->>'created') FROM jsonb_array_elements($1) m";
    for (const rows of this.source.pages<SourceMemory>("memories")) {
      const fresh = those(rows, await compareMemories(this.run, rows), "missing");
      this.count("memories", rows, fresh);
      const all = fresh.map(({ namespace, body, filing }) => ({
        namespace,
        ...memoryArguments(JSON.parse(body), JSON.parse(filing)),
      }));
      await this.run(add, [JSON.stringify(all)]);
      this.verify(rows.map(label), await compareMemories(this.run, rows));
    }
  }

  async blobs(): Promise<void> {
    for (const rows of this.source.pages<SourceBlob>("blobs")) {
      const fresh = those(rows, await compareBlobs(this.run, rows), "missing");
      this.count("blobs", rows, fresh);
      const spelt = fresh.map((row) => ({
        ...row,
        bytes: `\\x${Buffer.from(row.bytes as Uint8Array).toString("hex")}`,
      }));
      await this.insert("blobs", "namespace, sha256, bytes, put_ms", spelt, "ON CONFLICT DO NOTHING");
      const labels = rows.map(({ namespace, sha256: id }) => labelOf({ kind: "blob", namespace, id }));
      this.verify(labels, await compareBlobs(this.run, rows));
    }
  }

  /**
   * Sets aside so many event numbers, and resolves with the one before them, which is 0 in a new store. It has a
   * transaction of its own, so that other hosts are held up only for a moment.
   */
  private async reserveNumbers(count: number): Promise<number> {
    const sequence = "pg_get_serial_sequence('gatework.events', 'seq')";
    const results =
      await this.database.pool.query(`SET LOCAL lock_timeout = '10s'; LOCK gatework.events IN SHARE ROW EXCLUSIVE MODE;
      SELECT setval(${sequence}, nextval(${sequence}) - 1 + ${count}) - ${count} AS before`);
    return (results as unknown as QueryResult[]).at(-1)?.rows[0].before;
  }

  private insert(table: keyof Tally, columns: string, rows: readonly object[], clause = ""): Promise<unknown> {
    const sql = `INSERT INTO gatework.${table} (${columns})
      SELECT ${columns} FROM json_populate_recordset(NULL::gatework.${table}, $1) ${clause}`;
    return this.run(sql, [JSON.stringify(rows)]);
  }

  private count(table: keyof Tally, all: readonly unknown[], fresh: readonly unknown[]): void {
    this.copied[table] += fresh.length;
    this.present[table] += all.length - fresh.length;
  }

  private verify(labels: readonly string[], standings: readonly Standing[]): void {
    const wrong = labels.filter((_, at) => standings[at] !== "same");
    if (wrong.length === 0) return;
    throw new StoreError(
      `These did not read back as they should: ${listed(wrong)}. Nothing was copied. ` +
        `If it happens again, ${this.source.path} may be damaged. ${RECOVER}`,
    );
  }
}

function refuseLiveWork(source: Snapshot): void {
  const live: string[] = [];
  for (const rows of source.pages<JournalRow>("journals"))
    live.push(...rows.filter((row) => liveOwner(row, Date.now())).map(label));
  if (live.length > 0)
    throw new BusyError(`These are in use: ${listed(live)}. Let them finish, or stop them, and then copy again.`);
}

async function copyInto(database: Database, source: Snapshot): Promise<CopyReport> {
  const client = await database.pool.connect();
  const run: Run = async (text, values) =>
    (await client.query({ text, values, query_timeout: STATEMENT_TIMEOUT_MS } as QueryConfig)).rows;
  try {
    await run(BEGIN);
    const copy = new Copy(source, database, run);
    await copy.refuseConflicts();
    await copy.events();
    await copy.journals();
    await copy.memories();
    await copy.blobs();
    if (!source.finish())
      throw new BusyError(`${source.path} was written to meanwhile. Nothing was copied. Stop Gatework and copy again.`);
    await run("COMMIT");
    return { from: source.path, to: database.address, copied: copy.copied, present: copy.present };
  } finally {
    // Hanging up rolls back whatever was not committed.
    client.release(true);
  }
}

/** Copies the embedded store in `dir` to the database at `url`, whole or not at all. Doing it again changes nothing. */
export async function copyStore(dir: string, url: string): Promise<CopyReport> {
  const source = await Snapshot.open(join(resolve(dir), FILE_NAME));
  try {
    refuseLiveWork(source);
    const database = await Database.open(url);
    return await database.call("write to", () => copyInto(database, source)).finally(() => database.close());
  } finally {
    source.close();
  }
}
