import type { Connection } from "../connection.js";
import { type SqlBytes, type SqlValue, textOf } from "../sqlite-driver.js";

export type Row = Readonly<Record<string, SqlValue>>;

export interface Column {
  readonly name: string;
  readonly type: "TEXT" | "INTEGER" | "BLOB";
}

/** Past an unreadable row, the steps grow by this share of the way so far, so that a table with no end is soon left. */
const STRIDE = 1 / 64;
const LAST_ROW = 2 ** 32;

/** Throws for what we never write. */
function valueIn({ type }: Column, value: SqlBytes | number | null): SqlValue {
  if (value === null || type === "INTEGER") return value as number | null;
  if (type === "BLOB") return new Uint8Array(value as SqlBytes);
  const text = textOf(value as SqlBytes);
  if (text.includes("\0")) throw new RangeError("Text has a NUL");
  return text;
}

/** Each row that can be read, in order, and `undefined` for each stretch that cannot. */
export function* readableRows(
  source: Connection,
  table: string,
  columns: readonly Column[],
): Generator<Row | undefined> {
  const values = columns.map(({ name, type }) => `CAST(${name} AS ${type === "INTEGER" ? type : "BLOB"}) AS ${name}`);
  const sql = `SELECT rowid AS place, ${values.join()} FROM ${table} WHERE rowid >= ? ORDER BY rowid LIMIT 1`;
  for (let next = 1, skipped = 0; skipped < LAST_ROW; ) {
    let row: Row;
    try {
      const [found] = source.all<Record<string, SqlBytes | number | null>>(sql, [next + skipped]);
      if (!found) return;
      const place = Number(found.place);
      if (place < next + skipped || place > LAST_ROW) throw new RangeError("Rows are out of order");
      row = Object.fromEntries(columns.map((column) => [column.name, valueIn(column, found[column.name] ?? null)]));
      [next, skipped] = [place + 1, 0];
    } catch {
      if (skipped === 0) yield undefined;
      skipped += 1 + Math.floor(skipped * STRIDE);
      continue;
    }
    yield row;
  }
}
