import { type Connection, PAGE_BYTES } from "../connection.js";
import { toColumn } from "../rows.js";
import type { MemoryEntry, MemoryFilter, NewMemory } from "./entry.js";
import { type Filing, filingOf, labelsFor, shelvesFor, tagMarks } from "./filing.js";
import { trustOf } from "./score.js";

/** `number` grows with each save. `filing` is kept so that exactly what was indexed can be taken out again. */
export interface MemoryRow {
  readonly number: number;
  readonly filing: string;
  readonly body: string;
}

// A row at a time: for a statement that writes several, SQLite first copies each page that it touches.
const INSERT_TERM = `INSERT INTO memory_terms (namespace, shelf, term, type, weight, number, trust, marks)
  VALUES (?, ?, ?, ?, ?, ?, ?, ?)`;
const DELETE_TERM = `DELETE FROM memory_terms
  WHERE namespace = ? AND shelf = ? AND term = ? AND type = ? AND weight = ? AND number = ?`;

function findRow(connection: Connection, namespace: string, id: string): MemoryRow | undefined {
  const sql = "SELECT number, filing, body FROM memories WHERE namespace = ? AND id = ?";
  return connection.all<MemoryRow>(sql, [toColumn(namespace), toColumn(id)])[0];
}

export function getEntry(connection: Connection, namespace: string, id: string): MemoryEntry | undefined {
  const row = findRow(connection, namespace, id);
  return row && (JSON.parse(row.body) as MemoryEntry);
}

/** Call within a transaction. Returns the entry that was there. */
export function deleteEntry(connection: Connection, namespace: string, id: string): MemoryEntry | undefined {
  const row = findRow(connection, namespace, id);
  if (!row) return undefined;
  const entry = JSON.parse(row.body) as MemoryEntry;
  const { shelves, terms } = JSON.parse(row.filing) as Filing;
  for (const shelf of shelves) {
    for (const [term, weight] of terms)
      connection.run(DELETE_TERM, [toColumn(namespace), shelf, toColumn(term), entry.type, weight, row.number]);
  }
  connection.run("DELETE FROM memories WHERE number = ?", [row.number]);
  return entry;
}

/** Call within a transaction. */
export function putEntry(
  connection: Connection,
  namespace: string,
  memory: NewMemory,
  wrote: (bytes: number) => void,
): MemoryEntry {
  const replaced = deleteEntry(connection, namespace, memory.id);
  const body = JSON.stringify({ ...memory, createdAt: memory.createdAt ?? replaced?.createdAt ?? memory.updatedAt });
  const entry = JSON.parse(body) as MemoryEntry;
  const filing = filingOf(entry);
  const values = [toColumn(namespace), toColumn(entry.id), JSON.stringify(filing), body];
  connection.run("INSERT INTO memories (namespace, id, filing, body) VALUES (?, ?, ?, ?)", values);
  const [{ number }] = connection.all("SELECT last_insert_rowid() AS number") as [{ number: number }];
  const [space, trust, marks] = [toColumn(namespace), trustOf(entry), tagMarks(entry.tags)];
  for (const shelf of filing.shelves) {
    for (const [term, weight] of filing.terms)
      connection.run(INSERT_TERM, [space, shelf, toColumn(term), entry.type, weight, number, trust, marks]);
  }
  // Each term lies on a page of its own, which the log must hold.
  wrote(filing.shelves.length * filing.terms.length * PAGE_BYTES);
  return entry;
}

export function listEntries(connection: Connection, filter: MemoryFilter): MemoryEntry[] {
  const terms = labelsFor(filter).map(toColumn);
  const sql = `SELECT body FROM memories WHERE number IN (
      SELECT number FROM memory_terms
      WHERE namespace = ? AND shelf IN (SELECT value FROM json_each(?)) AND term IN (SELECT value FROM json_each(?))
        AND type = coalesce(?, type)
      GROUP BY number HAVING count(DISTINCT term) = ? ORDER BY number DESC LIMIT ?)
    ORDER BY number DESC`;
  const shelves = JSON.stringify(shelvesFor(filter).map(({ name }) => name));
  const values = [toColumn(filter.namespace), shelves, JSON.stringify(terms), filter.type ?? null, terms.length];
  return connection
    .all<MemoryRow>(sql, [...values, filter.limit ?? -1])
    .map(({ body }) => JSON.parse(body) as MemoryEntry);
}
