import { join } from "node:path";
import { hashOf } from "../../src/core/hash.js";
import { DatabaseFile } from "../../src/store/database-file.js";
import { FILE_NAME, openStore } from "../../src/store/open-store.js";
import { openStore as openPostgres } from "../../src/store/postgres/postgres-store.js";
import type { Store } from "../../src/store/store.js";
import { sql } from "../support/postgres.js";
import { HOME } from "./place.js";

/** Every journal with its events' types, and every blob, since some of them show in no command's output. */
export interface Inventory {
  readonly journals: { namespace: string; id: string; kind: string; status: string; events: string }[];
  readonly blobs: string[];
}

async function inventoryOf(store: Store): Promise<Inventory> {
  const { journals, blobs }: Inventory = { journals: [], blobs: [] };
  for (const namespace of (await store.listNamespaces()).sort()) {
    for (const { id, kind, status } of await store.list({ namespace })) {
      const events = (await store.read({ namespace, id })).map(({ event }) => event.type).join(" ");
      journals.push({ namespace, id, kind, status, events });
    }
    for (const { sha256 } of await store.listBlobs(namespace, "", 10_000))
      blobs.push(hashOf((await store.getBlob(namespace, sha256)) ?? ""));
  }
  return { journals, blobs };
}

async function tablesOf(url: string | undefined) {
  const file = url ? undefined : await DatabaseFile.open(join(HOME, FILE_NAME));
  const ask = async (query: string) => (url ? sql(url, query) : (file?.read((open) => open.all(query)) ?? []));
  const [schema, listing] = url
    ? ["gatework", "SELECT tablename AS name FROM pg_tables WHERE schemaname = 'gatework' ORDER BY 1"]
    : ["store", "SELECT name FROM store.sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY 1"];
  const [tables, emptyTables]: [string[], string[]] = [[], []];
  for (const { name } of await ask(listing))
    ((await ask(`SELECT 1 FROM ${schema}.${name} LIMIT 1`)).length > 0 ? tables : emptyTables).push(name);
  file?.close();
  return { tables, emptyTables };
}

/** Of the PostgreSQL store at `url`, or else the embedded one. `tables` are those that have rows. */
export async function lookInside(url: string | undefined) {
  const store = await (url ? openPostgres(url) : openStore(HOME));
  const inventory = await inventoryOf(store).finally(() => store.close());
  return { inventory, ...(await tablesOf(url)) };
}
