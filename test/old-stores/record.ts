import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { projectRoot } from "../support/needs.js";
import type { Inventory } from "./look-inside.js";
import type { Call, Product } from "./place.js";

export const FIXTURES = join(projectRoot, "test/fixtures/stores");

export type Kind = "embedded" | "postgres";

/** What the version that wrote a store read from it. */
export interface StoreRecord {
  readonly writtenAt: string;
  readonly ids: Record<string, string>;
  /** Those that have rows. */
  readonly tables: string[];
  readonly inventory: Inventory;
  readonly library: { call: Call; result: unknown }[];
  readonly cli: { args: string[]; result: unknown }[];
}

/** Every released version's store of this kind. */
export function fixtures(kind: Kind) {
  return readdirSync(FIXTURES).map((version) => {
    const file = (extension: string) => join(FIXTURES, version, `${kind}.${extension}`);
    return { version, file, record: JSON.parse(readFileSync(file("json"), "utf8")) as StoreRecord };
  });
}

/** Asks a store each question, in the form that a record keeps. */
export async function readAll({ library, cli }: Product, calls: Call[], commands: string[][]) {
  const results = await library(...calls);
  const printed: StoreRecord["cli"] = [];
  for (const args of commands) printed.push({ args, result: await cli(...args) });
  return { library: calls.map((call, at) => ({ call, result: results[at] })), cli: printed };
}

/** The lines of api/store.txt that none of these stores has an instance of. */
export function missingFrom(records: StoreRecord[]) {
  const held = new Set(
    records.flatMap(({ tables, inventory }) => [
      ...tables.map((table) => `table ${table}`),
      ...inventory.journals.flatMap(({ kind, events }) => [
        `journal ${kind}`,
        ...events.split(" ").map((type) => `event ${type}`),
      ]),
    ]),
  );
  const known = readFileSync(join(projectRoot, "api/store.txt"), "utf8").trim().split(/\r?\n/);
  return known.filter((line) => !held.has(line));
}
