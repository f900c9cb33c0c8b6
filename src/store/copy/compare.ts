import { createHash, hash } from "node:crypto";
import { entryOf, type MemoryRow } from "../postgres/memories.js";
import type { EventColumns, EventRow, JournalRow } from "../rows.js";
import type { SqlBytes } from "../sqlite-driver.js";
import type { Snapshot } from "./snapshot.js";

/** Runs a statement in the copy's transaction. */
export type Run = <Row>(sql: string, values?: readonly unknown[]) => Promise<Row[]>;

/** How something of the embedded store stands in PostgreSQL. */
export type Standing = "missing" | "same" | "different";

/** As columns hold them, as is all text here. */
export interface Keyed {
  readonly namespace: string;
  readonly id: string;
}

export type WholeEvent = EventRow & EventColumns & Pick<Keyed, "namespace">;
export type SourceMemory = Keyed & Pick<MemoryRow, "filing" | "body">;

export interface SourceBlob {
  readonly namespace: string;
  readonly sha256: string;
  readonly bytes: SqlBytes;
  readonly put_ms: number;
}

/** All but the owner and its fence, of which there are none to copy. */
export const JOURNAL_COLUMNS = [
  "namespace",
  "id",
  "kind",
  "parent",
  "cwd",
  "status",
  "summary",
  "created_us",
  "updated_us",
  "token",
  "expires_ms",
] as const;

/** No column's text has a tab, so neither can one stand for two. */
export const nameOf = ({ namespace, id }: Keyed): string => `${namespace}\t${id}`;

const WITH_KEYS = "WHERE (namespace, id) IN (SELECT * FROM unnest($1::text[], $2::text[]))";

async function standings<Row extends Keyed, Found extends Keyed>(
  run: Run,
  select: string,
  rows: readonly Row[],
  isSame: (row: Row, found: Found) => boolean,
): Promise<Standing[]> {
  const keys = [rows.map(({ namespace }) => namespace), rows.map(({ id }) => id)];
  const there = new Map((await run<Found>(`${select} ${WITH_KEYS}`, keys)).map((found) => [nameOf(found), found]));
  return rows.map((row) => {
    const found = there.get(nameOf(row));
    return !found ? "missing" : isSame(row, found) ? "same" : "different";
  });
}

const HASHED_JOURNALS = `SELECT *, (
    SELECT encode(sha256(coalesce(
      string_agg(sha256(convert_to(concat(at_ms, E'\\t', step, E'\\t', type, E'\\t', body, E'\\t', charge), 'UTF8')), '' ORDER BY seq),
      '')), 'hex')
    FROM gatework.events WHERE namespace = j.namespace AND journal = j.id) AS events
  FROM gatework.journals j`;

/** What `HASHED_JOURNALS` computes on the server. */
function hashEvents(source: Snapshot, { namespace, id }: Keyed): string {
  const whole = createHash("sha256");
  for (const page of source.pages<WholeEvent>("events", { namespace, journal: id })) {
    for (const { at_ms, step, type, body, charge } of page)
      whole.update(hash("sha256", [at_ms, step, type, body, charge].join("\t"), "buffer"));
  }
  return whole.digest("hex");
}

export function compareJournals(run: Run, source: Snapshot, rows: readonly JournalRow[]): Promise<Standing[]> {
  const isSame = (row: JournalRow, found: JournalRow & { events: string }): boolean =>
    JOURNAL_COLUMNS.every((column) => row[column] === found[column]) && hashEvents(source, row) === found.events;
  return standings(run, HASHED_JOURNALS, rows, isSame);
}

export function compareMemories(run: Run, rows: readonly SourceMemory[]): Promise<Standing[]> {
  const isSame = (row: SourceMemory, found: Keyed & MemoryRow): boolean => JSON.stringify(entryOf(found)) === row.body;
  return standings(run, "SELECT namespace, id, created, body FROM gatework.memories", rows, isSame);
}

/** A blob is the same if the server finds that its bytes have the hash that names it. */
export function compareBlobs(run: Run, rows: readonly SourceBlob[]): Promise<Standing[]> {
  const select = "SELECT namespace, id, encode(sha256(bytes), 'hex') AS hash FROM gatework.blobs b (namespace, id)";
  const keys = rows.map(({ namespace, sha256 }) => ({ namespace, id: sha256 }));
  return standings(run, select, keys, ({ id }, found: Keyed & { hash: string }) => id === found.hash);
}
