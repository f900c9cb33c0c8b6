import { chmodSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir } from "../../test/support/files.js";
import { closedAfterTest, events, key, newJournal, newMemory, typesIn } from "../../test/support/store-fixtures.js";
import { buildProgram, runProgram } from "../../test/support/store-process.js";
import { hashOf } from "../core/hash.js";
import { Connection } from "./connection.js";
import { LOG_LIMIT_BYTES } from "./database-file.js";
import { MIGRATIONS, migrate } from "./migrations.js";
import { openStore } from "./open-store.js";
import { loadDriver } from "./sqlite-driver.js";

const IMPORT = 'import { openStore } from "./src/store/open-store.ts";';

function contentsOf(dir: string) {
  return readdirSync(dir).map((name) => [name, readFileSync(join(dir, name), "base64")]);
}

async function execute(path: string, sql: string) {
  const connection = new Connection(await loadDriver(), path);
  connection.exec(sql);
  connection.close();
}

test("a new folder with an awkward name is private, and so is every file in it", async () => {
  const dir = join(tempDir(), "déjà vu", "it's 100% ?mode=ro#");
  await (await closedAfterTest(openStore(dir))).create(newJournal(), []);
  const modes = [".", ...readdirSync(dir)].map(
    (name) => `${name} ${(statSync(join(dir, name)).mode & 0o777).toString(8)}`,
  );
  expect(modes).toEqual([". 700", "gatework.db 600", "gatework.db-shm 600", "gatework.db-wal 600"]);
});

test("a database that is a link to another folder works", async () => {
  const [dir, elsewhere] = [tempDir(), tempDir({ "real.db": "" })];
  symlinkSync(join(elsewhere, "real.db"), join(dir, "gatework.db"));
  const store = await closedAfterTest(openStore(dir));
  await store.create(newJournal(), events("one"));
  expect(await typesIn(store, key)).toEqual(["one"]);
});

test.each<[string, (path: string) => unknown, RegExp]>([
  ["from a newer version", (path) => execute(path, "PRAGMA store.user_version = 99"), /format 99.*Upgrade/],
  ["that is not a database", (path) => writeFileSync(path, "Notes\n".repeat(500)), /damaged/],
  ["that was cut short", (path) => writeFileSync(path, readFileSync(path).subarray(0, 5000)), /damaged/],
  [
    "of another program",
    (path) => {
      rmSync(path);
      return execute(path, "CREATE TABLE store.recipes (name)");
    },
    /another program's/,
  ],
])("a file %s is refused and left as it was", async (_, spoil, message) => {
  const dir = tempDir();
  await (await openStore(dir)).close();
  await spoil(join(dir, "gatework.db"));
  const before = contentsOf(dir);
  await expect(openStore(dir)).rejects.toMatchObject({ name: "StoreError", message: expect.stringMatching(message) });
  expect(contentsOf(dir)).toEqual(before);
});

test("a store of format 1 opens whole, and takes memories", async () => {
  const dir = tempDir();
  const path = join(dir, "gatework.db");
  const old = new Connection(await loadDriver(), path);
  migrate(old, path, MIGRATIONS.slice(0, 1));
  old.exec(`
    INSERT INTO journals VALUES (1, 'default', 'a', 'run', NULL, '/project', 'passed', '{"n":1}', 5000, 6000, 3, NULL, 0);
    INSERT INTO events VALUES (1, 'default', 'a', NULL, 'one', 5, '{"type":"one"}');
    INSERT INTO events VALUES (2, 'default', 'b', NULL, 'paid', 6, '{"type":"paid","model":"m","spend":{"costUsd":null}}');
    INSERT INTO events VALUES (3, 'default', 'b', NULL, 'said', 7, '{"type":"said","input":{"spend":{}}}');
    INSERT INTO blobs VALUES ('default', '${hashOf(Buffer.of(1, 2))}', x'0102')`);
  old.close();

  const store = await closedAfterTest(openStore(dir));
  expect(await store.list({ namespace: "default" })).toMatchObject([{ id: "a", summary: { n: 1 }, createdAt: 5 }]);
  expect(await typesIn(store, key)).toEqual(["one"]);
  expect(await store.getBlob("default", hashOf(Buffer.of(1, 2)))).toEqual(new Uint8Array([1, 2]));
  expect(await store.listCharges({ namespace: "default", after: { at: 0, seq: 0 }, limit: 9 })).toEqual([
    { seq: 2, at: 6, type: "paid", model: "m", spend: { costUsd: null } },
  ]);
  expect(await store.claim(key)).toMatchObject({ token: 4 });
  await store.putMemories("default", [newMemory({ content: "upgraded" })]);
  expect(await store.searchMemories({ namespace: "default", text: "upgrade", limit: 1 })).toHaveLength(1);
});

test("a file where the folder should be is refused", async () => {
  await expect(openStore(join(tempDir({ home: "" }), "home"))).rejects.toThrow(/Cannot open.*GATEWORK_HOME/);
});

test.each([
  { what: "an empty folder", hasStore: false, folderMode: 0o555, fileMode: 0 },
  { what: "a store's folder", hasStore: true, folderMode: 0o555, fileMode: 0o666 },
  { what: "a store's file", hasStore: true, folderMode: 0o777, fileMode: 0o444 },
])(
  "$what that cannot be written refuses a write, and is left as it was",
  async ({ hasStore, folderMode, fileMode }) => {
    const dir = tempDir();
    if (hasStore) {
      await (await openStore(dir)).close();
      chmodSync(join(dir, "gatework.db"), fileMode);
    }
    const before = contentsOf(dir);
    // Root can write anywhere, so the program loads its driver and then becomes nobody.
    const program = buildProgram(`${IMPORT}
    await (await openStore(process.argv[3])).close();
    if (process.getuid() === 0) process.setuid(65534);
    await openStore(process.argv[2])
      .then(async (store) => {
        console.log(await store.listNamespaces());
        await store.putBlob("default", Buffer.of(1));
      })
      .catch((error) => console.log(String(error)));`);
    chmodSync(dir, folderMode);
    const { stdout } = await runProgram(program, dir, tempDir()).finally(() => chmodSync(dir, 0o700));
    expect(stdout).toMatch(hasStore ? /^\[\]\nStoreError: Cannot write to/ : /^StoreError: Cannot open/);
    expect(stdout).toContain("that you can write to");
    expect(contentsOf(dir)).toEqual(before);
  },
);

test("opening prints no warning and leaves other warnings working", async () => {
  const program = buildProgram(`${IMPORT}
    const before = process.emitWarning;
    await openStore(process.argv[2]);
    console.log(process.emitWarning === before);`);
  expect(await runProgram(program, tempDir())).toEqual({ stdout: "true\n", stderr: "" });
});

test("with neither driver, the error says how to get one", async () => {
  const program = buildProgram(`${IMPORT}
    process.getBuiltinModule = () => undefined;
    await openStore(process.argv[2]).catch((error) => console.log(String(error)));`);
  rmSync(join(program, "../node_modules"));
  expect((await runProgram(program, tempDir())).stdout).toMatch(/^StoreError: .*libsql did not load.*Use Node 22/);
});

test("the log stays short in a process that keeps writing", async () => {
  const dir = tempDir();
  const store = await closedAfterTest(openStore(dir));
  const lease = await store.create(newJournal(), []);
  for (let n = 0; n < 2000; n++) await store.append(lease, events("small"));
  expect(statSync(join(dir, "gatework.db-wal")).size).toBeLessThan(LOG_LIMIT_BYTES * 1.5);
});

test("the log stays short when each process writes once and dies without closing", async () => {
  const dir = tempDir();
  const program = buildProgram(`${IMPORT}
    const store = await openStore(process.argv[2]);
    await store.putBlob("default", Buffer.alloc(${LOG_LIMIT_BYTES * 0.6}, process.argv[3]));
    process.kill(process.pid, "SIGKILL");`);
  for (const fill of "abcde") await expect(runProgram(program, dir, fill)).rejects.toMatchObject({ signal: "SIGKILL" });
  expect(statSync(join(dir, "gatework.db-wal")).size).toBeLessThanOrEqual(LOG_LIMIT_BYTES);
  expect(statSync(join(dir, "gatework.db")).size).toBeGreaterThan(LOG_LIMIT_BYTES * 2);
});

test("writing to a database that was deleted does not go on unnoticed", async () => {
  const dir = tempDir();
  const store = await closedAfterTest(openStore(dir));
  const lease = await store.create(newJournal(), []);
  rmSync(join(dir, "gatework.db"));
  const keepWriting = async () => {
    for (let n = 0; n < 100; n++) await store.append(lease, events("lost"));
  };
  await expect(keepWriting()).rejects.toThrow("deleted or replaced");
});

test.each([
  ["a new store gives space back beside a live owner", true],
  ["a store from before format 4 gives space back once nobody is using it", false],
])("%s", async (_, isNew) => {
  const dir = tempDir();
  await (await openStore(dir)).close();
  if (!isNew) await execute(join(dir, "gatework.db"), "PRAGMA store.auto_vacuum = NONE; VACUUM store");
  const store = await closedAfterTest(openStore(dir));
  const isSmall = () => readdirSync(dir).reduce((sum, name) => sum + statSync(join(dir, name)).size, 0) < 6e6;
  const lease = await store.create(newJournal(), events("kept"));
  await store.removeBlob("default", await store.putBlob("default", new Uint8Array(12e6)), Date.now() + 1);
  expect(isSmall()).toBe(false);
  await store.compact();
  expect(isSmall()).toBe(isNew);
  await store.release(lease);
  await store.compact();
  expect([isSmall(), await typesIn(store, key)]).toEqual([true, ["kept"]]);
});
