import { readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, test } from "vitest";
import { expectAsRecorded, expectToGoOn } from "../old-stores/open.js";
import { canHoldRoot, holdRoot, product, unpack } from "../old-stores/place.js";
import { fixtures } from "../old-stores/record.js";
import { lacksPostgres, type Postgres, sql, startPostgres } from "../support/postgres.js";

describe.skipIf(lacksPostgres || !canHoldRoot)("on PostgreSQL", () => {
  let postgres: Postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres.stop());

  test.for(fixtures("postgres"))(
    "the store that $version wrote opens whole, and its work goes on",
    async ({ file, record }) => {
      await holdRoot();
      unpack(file("tar.gz"));
      const url = await postgres.newDatabase();
      await sql(url, readFileSync(file("sql"), "utf8"));
      await expectAsRecorded("postgres", record, url);
      await expectToGoOn(record, url);
    },
  );

  test.for(fixtures("embedded"))("the embedded store that $version wrote is copied whole", async ({ file, record }) => {
    await holdRoot();
    unpack(file("tar.gz"));
    const url = await postgres.newDatabase();
    await product({ GATEWORK_DATABASE_URL: url }).cli("store", "copy");
    // A fence matters only while its attempt runs, and nothing runs during a copy.
    const tables = record.tables.filter((table) => table !== "fences");
    await expectAsRecorded("postgres", { ...record, tables }, url);
  });
});
