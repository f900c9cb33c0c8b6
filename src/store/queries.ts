import { StoreError } from "../core/errors.js";
import { toColumn } from "./rows.js";
import type { SqlValue } from "./sqlite-driver.js";
import type { ChargeQuery, EventQuery, JournalKey, JournalQuery } from "./store.js";

export interface Query {
  readonly sql: string;
  readonly values: readonly SqlValue[];
}

/** The index of the narrowest filter. Without statistics, SQLite would choose whichever saves it a sort. */
function indexFor({ idPrefix, parent, cwd, kind, status }: JournalQuery, order: "created" | "updated"): string {
  if (idPrefix) return "journals_by_id";
  if (typeof parent === "string") return "journals_by_parent";
  if (kind === "run" && status !== undefined) return "runs_by_status";
  if (cwd !== undefined) return `journals_by_cwd_${order}`;
  if (kind !== undefined) return `journals_by_kind_${order}`;
  return parent === null && order === "created" ? "journals_by_parent" : `journals_by_${order}`;
}

/** What each database spells in its own way. The texts that it is given are already as columns hold them. */
export interface Dialect {
  readonly journals: string;
  readonly noLimit: SqlValue;
  cwdIs(cwd: string): Query;
  idStartsWith(prefix: string): Query;
}

const SQLITE: Dialect = {
  journals: "journals",
  noLimit: -1,
  cwdIs: (cwd) => ({ sql: "cwd = ?", values: [cwd] }),
  // A range can use the index and has no wildcards to escape. No UTF-8 text contains the byte FF.
  idStartsWith: (prefix) => ({ sql: "id >= ? AND id < ? || x'ff'", values: [prefix, prefix] }),
};

const orderOf = ({ orderBy }: JournalQuery): "created" | "updated" => (orderBy === "updatedAt" ? "updated" : "created");

/** A list's statement, from its `WHERE` on. */
export function listClauses(query: JournalQuery, dialect: Dialect): Query {
  const { namespace, kind, parent, cwd, idPrefix, status, after, limit } = query;
  if (limit !== undefined && !(Number.isSafeInteger(limit) && limit >= 0)) {
    throw new StoreError(`A list's limit must be a whole number, 0 or more, not ${limit}.`);
  }
  const conditions: Query[] = [];
  const where = (sql: string, ...texts: string[]): void => void conditions.push({ sql, values: texts.map(toColumn) });
  where("namespace = ?", namespace);
  // A partial index serves only a query that spells its condition out.
  if (kind === "run") where("kind = 'run'");
  else if (kind !== undefined) where("kind = ?", kind);
  if (status !== undefined) where("status = ?", status);
  if (parent === null) where("parent IS NULL");
  else if (parent !== undefined) where("parent = ?", parent);
  if (cwd !== undefined) conditions.push(dialect.cwdIs(toColumn(cwd)));
  if (idPrefix) conditions.push(dialect.idStartsWith(toColumn(idPrefix)));
  const time = `${orderOf(query)}_us`;
  if (after !== undefined) {
    const place = `SELECT ${time}, number FROM ${dialect.journals} WHERE namespace = ? AND id = ?`;
    where(`(${time}, number) < (${place})`, namespace, after);
  }
  return {
    sql: `WHERE ${conditions.map(({ sql }) => sql).join(" AND ")} ORDER BY ${time} DESC, number DESC LIMIT ?`,
    values: [...conditions.flatMap(({ values }) => values), limit ?? dialect.noLimit],
  };
}

export function listQuery(query: JournalQuery): Query {
  const { sql, values } = listClauses(query, SQLITE);
  return { sql: `SELECT * FROM journals INDEXED BY ${indexFor(query, orderOf(query))} ${sql}`, values };
}

export function eventsQuery(key: JournalKey, { afterSeq = 0, withChildren, limit = -1 }: EventQuery): Query {
  const [namespace, id] = [toColumn(key.namespace), toColumn(key.id)];
  const journals = withChildren
    ? "SELECT ? UNION SELECT id FROM journals INDEXED BY journals_by_parent WHERE namespace = ? AND parent = ?"
    : "?";
  return {
    sql: `SELECT seq, journal, at_ms, CAST(body AS BLOB) AS bytes FROM events INDEXED BY events_by_journal
      WHERE namespace = ? AND journal IN (${journals}) AND seq > ? ORDER BY seq LIMIT ?`,
    values: [namespace, id, ...(withChildren ? [namespace, id] : []), afterSeq, limit],
  };
}

export function chargesQuery({ namespace, after, limit }: ChargeQuery): Query {
  return {
    sql: `SELECT seq, at_ms, charge FROM events INDEXED BY charges_by_time
      WHERE namespace = ? AND charge IS NOT NULL AND (at_ms, seq) > (?, ?) ORDER BY at_ms, seq LIMIT ?`,
    values: [toColumn(namespace), after.at, after.seq, limit],
  };
}
