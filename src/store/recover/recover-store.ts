import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { BusyError, ConfigurationError } from "../../core/errors.js";
import { hashOf } from "../../core/hash.js";
import { isRecord, parseJson } from "../../core/values.js";
import { Connection } from "../connection.js";
import { createPrivately } from "../database-file.js";
import type { NewMemory } from "../memory/entry.js";
import { filingOf } from "../memory/filing.js";
import { putEntry } from "../memory/sqlite-entries.js";
import { MIGRATIONS, migrate, usableVersion } from "../migrations.js";
import { FILE_NAME } from "../open-store.js";
import { ENTRUSTED, fromColumn, type JournalRow, labelOf, liveOwner, recordOf } from "../rows.js";
import { type Driver, loadDriver } from "../sqlite-driver.js";
import { storageFault } from "../storage-fault.js";
import { patchUp, type Reach } from "./patch-up.js";
import { type Column, type Row, readableRows } from "./readable-rows.js";

const TABLES = ["journals", "events", "blobs", "memories"] as const;
type Table = (typeof TABLES)[number];

export interface RecoveryReport {
  /** The damaged file, which is as it was. */
  readonly from: string;
  /** The new store's file. */
  readonly to: string;
  readonly recovered: Readonly<Record<Table, number>>;
  /** The tables of which some part could not be read. */
  readonly damaged: readonly Table[];
  /** The runs, sessions and other journals that are known of, and have lost events. */
  readonly left_out: readonly string[];
}

/** What SQLite itself does not check. Each may throw. */
const IS_SOUND: Readonly<Record<Table, (row: Row) => boolean>> = {
  journals: (row) => isRecord(recordOf(row as unknown as JournalRow, 0).summary),
  events: ({ body, charge }) => [body, charge ?? "{}"].every((json) => isRecord(parseJson(String(json)))),
  blobs: ({ bytes, sha256 }) => hashOf(bytes as Uint8Array) === sha256,
  memories: ({ body }) => filingOf(JSON.parse(String(body))).shelves.length > 0,
};

function isSound(table: Table, row: Row): boolean {
  try {
    return IS_SOUND[table](row);
  } catch {
    return false;
  }
}

/** Says whether the row fitted the table. A fault of the disk is thrown. */
function insert(target: Connection, table: Table, row: Row): boolean {
  const names = Object.keys(row);
  const sql = `INSERT OR IGNORE INTO ${table} (${names.join()}) VALUES (${names.map(() => "?").join()})`;
  try {
    return target.run(sql, Object.values(row)) > 0;
  } catch (error) {
    if (/cannot store|datatype mismatch|malformed JSON/.test(String(error))) return false;
    throw error;
  }
}

/** Returns the tables that were damaged. */
function copyRows(source: Connection, target: Connection): Table[] {
  const damaged = new Set<Table>();
  for (const table of TABLES) {
    const columns = target.all<Column>(`PRAGMA store.table_info(${table})`);
    // An older format may lack the table.
    for (const row of columns.length > 0 ? readableRows(source, table, columns) : [])
      if (!(row && isSound(table, row) && insert(target, table, row))) damaged.add(table);
  }
  return [...damaged];
}

type Named = Pick<JournalRow, "kind" | "namespace" | "id">;

/** The index of events is a second record of which ones a journal had. `undefined` where it cannot be read. */
function countEvents(store: Connection, { namespace, id }: Named): number | undefined {
  const sql = "SELECT count(*) AS n FROM events INDEXED BY events_by_journal WHERE namespace = ? AND journal = ?";
  try {
    return store.all<{ n: number }>(sql, [namespace, id])[0]?.n;
  } catch {
    return undefined;
  }
}

function hasAllEvents(source: Connection, target: Connection, row: JournalRow, areEventsWhole: boolean): boolean {
  const had = countEvents(source, row);
  return had === undefined ? areEventsWhole : (countEvents(target, row) ?? 0) >= had;
}

const hasJournal = (store: Connection, { namespace, id }: Named): boolean =>
  store.all("SELECT 1 FROM journals WHERE namespace = ? AND id = ?", [namespace, id]).length > 0;

/**
 * A page that is lost from the log takes all its rows along, and a table's root takes the table. `earlier` is the store
 * as it was before that. It gives back each journal that had no event since or, where that cannot be told, no writer.
 */
function takeBack(earlier: Connection, source: Connection, target: Connection, damaged: readonly Table[]): void {
  for (const row of earlier.all<JournalRow & Row>("SELECT * FROM journals")) {
    if (hasJournal(target, row)) continue;
    const had = countEvents(source, row);
    if (had === undefined ? row.owner !== null : had !== countEvents(earlier, row)) continue;
    const events = earlier.all<Row>("SELECT * FROM events WHERE namespace = ? AND journal = ?", [
      row.namespace,
      row.id,
    ]);
    if (events.some(({ seq = null }) => target.all("SELECT 1 FROM events WHERE seq = ?", [seq]).length > 0)) continue;
    insert(target, "journals", row.owner === ENTRUSTED ? row : { ...row, owner: null });
    for (const event of events) insert(target, "events", event);
  }
  if (!damaged.includes("blobs")) return;
  for (const row of readableRows(earlier, "blobs", target.all<Column>("PRAGMA store.table_info(blobs)")))
    if (row) insert(target, "blobs", row);
}

function requireIdle(store: Connection): void {
  const journals = store.all<JournalRow>("SELECT * FROM journals");
  const live = journals.find((row) => ![undefined, ENTRUSTED].includes(liveOwner(row, Date.now()) as string));
  if (live) throw new BusyError(`The ${labelOf(live)} is in use. Stop Gatework, and then recover the store again.`);
}

/** A journal with a gap would be folded into a state that never was, and a resume would repeat what the gap had done. */
function leaveOutPartial(source: Connection, target: Connection, areEventsWhole: boolean): Named[] {
  const journals = target.all<JournalRow>("SELECT * FROM journals");
  const partial = journals.filter((row) => !hasAllEvents(source, target, row, areEventsWhole));
  for (const { namespace, id } of partial)
    target.run("DELETE FROM journals WHERE namespace = ? AND id = ?", [namespace, id]);
  const orphans =
    "FROM events WHERE NOT EXISTS (SELECT 1 FROM journals WHERE namespace = events.namespace AND id = journal)";
  const named = new Set(partial.map(({ namespace, id }) => `${namespace} ${id}`));
  const unknown = target
    .all<{ namespace: string; id: string }>(`SELECT DISTINCT namespace, journal AS id ${orphans}`)
    .filter(({ namespace, id }) => !named.has(`${namespace} ${id}`));
  target.run(`DELETE ${orphans}`);
  return [...partial, ...unknown.map((key) => ({ ...key, kind: "journal" }))];
}

/** Their index is not copied: saving them again makes it. */
function indexMemories(target: Connection): void {
  const rows = target.all<{ namespace: string; body: string }>("SELECT namespace, body FROM memories ORDER BY number");
  target.run("DELETE FROM memories");
  for (const { namespace, body } of rows)
    putEntry(target, fromColumn(namespace), JSON.parse(body) as NewMemory, () => {});
}

function using<T>(connection: Connection, work: (connection: Connection) => T): T {
  try {
    return work(connection);
  } finally {
    connection.close();
  }
}

function openPatched(driver: Driver, path: string, scratch: string, reach: Reach): Connection {
  const blankPath = join(scratch, "blank.db");
  using(new Connection(driver, blankPath), (blank) => migrate(blank, blankPath, MIGRATIONS));
  const open = (withSchema: boolean): Connection => {
    const copy = join(scratch, "patched.db");
    rmSync(copy, { force: true });
    patchUp(path, copy, readFileSync(blankPath), withSchema, reach);
    return new Connection(driver, copy);
  };
  try {
    return open(false);
  } catch {
    return open(true);
  }
}

function recover(
  source: Connection,
  target: Connection,
  from: string,
  to: string,
  earlier?: () => Connection,
): RecoveryReport {
  migrate(target, to, MIGRATIONS.slice(0, usableVersion(source, from, MIGRATIONS.length) || undefined));
  const damaged = target.transaction("IMMEDIATE", () => copyRows(source, target));
  migrate(target, to, MIGRATIONS);
  return target.transaction("IMMEDIATE", () => {
    const partial = leaveOutPartial(source, target, !damaged.includes("events"));
    if (earlier && damaged.length + partial.length > 0)
      using(earlier(), (store) => takeBack(store, source, target, damaged));
    const leftOut = partial.filter((each) => !hasJournal(target, each)).map(labelOf);
    indexMemories(target);
    const counts = TABLES.map((table) => [table, target.all<Row>(`SELECT count(*) AS n FROM ${table}`)[0]?.n]);
    return { from, to, recovered: Object.fromEntries(counts), damaged, left_out: leftOut };
  });
}

/** A sound store of what the one at `from` held before the damage to its log. */
function recoverEarlier(driver: Driver, from: string, scratch: string): Connection {
  const folder = mkdtempSync(join(scratch, "earlier-"));
  const to = join(folder, FILE_NAME);
  using(openPatched(driver, from, folder, "before the damage"), (source) =>
    using(new Connection(driver, to), (target) => recover(source, target, from, to)),
  );
  return new Connection(driver, to);
}

/** Writes all that is whole in the embedded store in `dir` to a new one, in a new folder there. The old is only copied. */
export async function recoverStore(dir: string): Promise<RecoveryReport> {
  const named = join(resolve(dir), FILE_NAME);
  const from = existsSync(named) ? realpathSync(named) : named;
  if (!existsSync(from) && !existsSync(`${from}-wal`))
    throw new ConfigurationError(`There is no embedded store at ${from}. Name the folder that has it with --from.`);
  const driver = await loadDriver();
  const litter: string[] = [];
  try {
    const folder = mkdtempSync(join(resolve(dir), "recovered-"));
    litter.push(folder);
    const [scratch, to] = [mkdtempSync(join(folder, "scratch-")), join(folder, FILE_NAME)];
    createPrivately(to);
    const earlier = existsSync(`${from}-wal`) ? () => recoverEarlier(driver, from, scratch) : undefined;
    const report = using(openPatched(driver, from, scratch, "all"), (source) =>
      using(new Connection(driver, to), (target) => recover(source, target, from, to, earlier)),
    );
    using(new Connection(driver, to), requireIdle);
    litter[0] = scratch;
    return report;
  } catch (error) {
    throw storageFault("recover", from, error);
  } finally {
    for (const folder of litter) rmSync(folder, { recursive: true, force: true });
  }
}
