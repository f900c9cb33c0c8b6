import { cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { tempDir } from "../../../test/support/files.js";
import { events, newJournal, newMemory } from "../../../test/support/store-fixtures.js";
import { StoreError } from "../../core/errors.js";
import { Connection, PAGE_BYTES } from "../connection.js";
import { MIGRATIONS, migrate } from "../migrations.js";
import { openStore } from "../open-store.js";
import { loadDriver } from "../sqlite-driver.js";
import type { Store } from "../store.js";
import { recoverStore } from "./recover-store.js";

const RUNS = 20;
const FRAME_BYTES = PAGE_BYTES + 24;
const namespace = "default";

async function addRuns(store: Store, from: number, to: number) {
  for (let n = from; n < to; n++) {
    const lease = await store.create(newJournal({ id: `run${n}` }), events("started"));
    const steps = ["one", "two", "three"].map((type) => ({ type, text: `${n}${type}`.repeat(300) }));
    await store.append(lease, steps, { status: "passed", summary: { n } });
    await store.release(lease);
  }
}

/** Every journal's events, by its id. */
async function contentsOf(dir: string) {
  const store = await openStore(dir);
  try {
    const journals = await store.list({ namespace });
    return Object.fromEntries(await Promise.all(journals.map(async (each) => [each.id, await store.read(each)])));
  } finally {
    await store.close();
  }
}

/** A store as a clean exit leaves it, and as a crash does: with the later half of its runs only in the log. */
async function samples() {
  const [closed, crashed] = [tempDir(), tempDir()];
  let store = await openStore(closed);
  const blob = await store.putBlob(namespace, Buffer.from("kept".repeat(3000)));
  await store.putMemories(namespace, [newMemory({ content: "remembered" })]);
  await addRuns(store, 0, RUNS / 2);
  await store.close();
  store = await openStore(closed);
  await addRuns(store, RUNS / 2, RUNS);
  cpSync(closed, crashed, { recursive: true });
  await store.close();
  return { closed, crashed, blob, whole: await contentsOf(closed) };
}

const filesIn = (dir: string) =>
  readdirSync(dir)
    .filter((name) => /^gatework\.db(-wal)?$/.test(name))
    .map((name) => [name, readFileSync(join(dir, name), "base64")]);

function change(path: string, edit: (bytes: Buffer) => Buffer) {
  writeFileSync(path, edit(readFileSync(path)));
}

/** Breaks each JSON string that has the text. */
function garble(path: string, text: string, by = '"') {
  change(path, (bytes) => Buffer.from(bytes.toString("latin1").replaceAll(text, by + text.slice(1)), "latin1"));
}

function pageWith(bytes: Buffer, text: string) {
  const start = Math.floor(bytes.lastIndexOf(text) / PAGE_BYTES) * PAGE_BYTES;
  return [start, start + PAGE_BYTES] as const;
}

type Spoil = (path: string) => unknown;

test.each<[string, "closed" | "crashed", Spoil, number]>([
  ["a garbage header", "closed", (path) => change(path, (bytes) => bytes.fill("?", 0, 100)), RUNS],
  ["a garbage first page", "closed", (path) => change(path, (bytes) => bytes.fill("?", 0, PAGE_BYTES)), RUNS],
  ["its end cut off", "closed", (path) => change(path, (bytes) => bytes.subarray(0, -5 * PAGE_BYTES - 9)), RUNS - 5],
  ["a lost page", "closed", (path) => change(path, (bytes) => bytes.fill(0, ...pageWith(bytes, "7two7two"))), RUNS - 2],
  ["an event that is not UTF-8", "closed", (path) => garble(path, "7two7two", "\xff"), RUNS - 1],
  ["a damaged event", "closed", (path) => garble(path, "7two7two"), RUNS - 1],
  [
    "a damaged frame in its log",
    "crashed",
    (path) => change(`${path}-wal`, (bytes) => bytes.fill("?", 9 * FRAME_BYTES + 99, 9 * FRAME_BYTES + 199)),
    RUNS - 2,
  ],
  ["a garbage header in its log", "crashed", (path) => change(`${path}-wal`, (bytes) => bytes.fill("?", 0, 24)), RUNS],
  ["its log missing", "crashed", (path) => rmSync(`${path}-wal`), RUNS / 2],
  ["nothing in its file beside a log", "crashed", (path) => writeFileSync(path, ""), 0],
  ["its file moved away from its log", "crashed", (path) => rmSync(path), 0],
])("a store with %s is refused, left as it was, and gives back what is whole", async (_, state, spoil, atLeast) => {
  const { whole, [state]: dir } = await samples();
  spoil(join(dir, "gatework.db"));
  const before = filesIn(dir);
  await expect(contentsOf(dir)).rejects.toMatchObject({
    name: "StoreError",
    message: expect.stringMatching(/gatework\.db.*gatework store recover$/s),
  });

  const report = await recoverStore(dir);
  expect(filesIn(dir)).toEqual(before);
  expect([readdirSync(dirname(report.to)), statSync(report.to).mode & 0o777]).toEqual([["gatework.db"], 0o600]);
  const saved = await contentsOf(dirname(report.to));
  expect(Object.keys(saved).length).toBeGreaterThanOrEqual(atLeast);
  expect(report.recovered.journals).toBe(Object.keys(saved).length);
  for (const [id, stored] of Object.entries(saved)) expect(stored).toEqual(whole[id]);
});

test("the run that lost an event is named, and blobs and memories come along", async () => {
  const { closed: dir, blob } = await samples();
  garble(join(dir, "gatework.db"), "7two7two");
  const report = await recoverStore(dir);
  expect(report).toMatchObject({ damaged: ["events"], left_out: ["run run7"], recovered: { journals: RUNS - 1 } });
  const store = await openStore(dirname(report.to));
  expect(await store.getBlob(namespace, blob)).toHaveLength(12_000);
  expect(await store.searchMemories({ namespace, text: "remembered", limit: 1 })).toHaveLength(1);
  await store.close();
});

test("a blob with changed bytes is never handed out or recovered", async () => {
  const { closed: dir, blob } = await samples();
  change(join(dir, "gatework.db"), (bytes) =>
    bytes.fill("x", bytes.lastIndexOf("kept"), bytes.lastIndexOf("kept") + 1),
  );
  const store = await openStore(dir);
  await expect(store.getBlob(namespace, blob)).rejects.toThrow(/damaged.*gatework store recover/);
  await store.close();
  expect(await recoverStore(dir)).toMatchObject({ damaged: ["blobs"], recovered: { blobs: 0, journals: RUNS } });
});

test("a log that loses the root of the events, as in a power cut, costs no run that was over", async () => {
  const { crashed, whole } = await samples();
  const sql = "SELECT rootpage FROM store.sqlite_schema WHERE name = ?";
  const blank = new Connection(await loadDriver(), join(tempDir(), "blank.db"));
  migrate(blank, "blank.db", MIGRATIONS);
  const root = blank.all<{ rootpage: number }>(sql, ["events"])[0]?.rootpage;
  blank.close();
  change(join(crashed, "gatework.db-wal"), (bytes) => {
    const starts = Array.from({ length: (bytes.length - 32) / FRAME_BYTES }, (_, at) => 32 + at * FRAME_BYTES);
    const start = starts.findLast((at) => bytes.readUInt32BE(at) === root) ?? expect.unreachable();
    return bytes.fill(0, start + 24, start + FRAME_BYTES);
  });
  const saved = await contentsOf(dirname((await recoverStore(crashed)).to));
  expect(Object.keys(saved).length).toBeGreaterThanOrEqual(RUNS - 1);
  for (const [id, stored] of Object.entries(saved)) expect(stored).toEqual(whole[id]);
});

test("a log with a torn end, as a crash leaves it, opens with all that was committed before", async () => {
  const { crashed, whole } = await samples();
  change(join(crashed, "gatework.db-wal"), (bytes) => bytes.fill("?", bytes.length - 99));
  expect(await contentsOf(crashed)).toEqual(whole);
});

test("a store that is in use, of a newer format or absent is not recovered, and nothing is left behind", async () => {
  const dir = tempDir();
  await expect(recoverStore(dir)).rejects.toThrow("There is no embedded store");
  const store = await openStore(dir);
  await store.create(newJournal(), []);
  await expect(recoverStore(dir)).rejects.toThrow("The run a is in use");
  await store.close();
  change(join(dir, "gatework.db"), (bytes) => bytes.fill(99, 63, 64));
  await expect(recoverStore(dir)).rejects.toThrow(/format 99.*Upgrade/);
  expect(readdirSync(dir)).toEqual(["gatework.db"]);
});

test("wherever a sector is lost, a read is right or refused, and only whole journals are recovered", async () => {
  const { whole, ...sample } = await samples();
  const places = [
    [sample.closed, "gatework.db"],
    [sample.crashed, "gatework.db-wal"],
  ] as const;
  const isLoss = fc.asyncProperty(
    fc.constantFrom(...places),
    fc.noBias(fc.nat()),
    fc.constantFrom(0, 0xff),
    async ([from, name], place, fill) => {
      const dir = tempDir();
      cpSync(from, dir, { recursive: true });
      change(join(dir, name), (bytes) => {
        // Damage to the log's last commits cannot be told from a crash.
        const start =
          (place % Math.floor((bytes.length - (name.endsWith("wal") ? 12 * FRAME_BYTES : 0)) / PAGE_BYTES)) *
          PAGE_BYTES;
        return bytes.fill(fill, start, start + PAGE_BYTES);
      });
      const saved = await contentsOf(dirname((await recoverStore(dir)).to));
      for (const [id, stored] of Object.entries(saved)) expect(stored).toEqual(whole[id]);
      await contentsOf(dir).then(
        (read) => expect(read).toEqual(whole),
        (error) => expect(error).toBeInstanceOf(StoreError),
      );
    },
  );
  await fc.assert(isLoss, { numRuns: 8 });
});
