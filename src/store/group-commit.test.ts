import { expect, onTestFinished, test } from "vitest";
import { tempDir } from "../../test/support/files.js";
import { BusyError } from "../core/errors.js";
import { GroupCommit } from "./group-commit.js";
import { openStore } from "./open-store.js";

test("the writes of one turn share a commit, and a bad one fails alone", async () => {
  const commits: number[][] = [];
  const commit = (works: readonly number[]) => {
    if (works.includes(13)) throw new Error("unlucky");
    commits.push([...works]);
  };
  const group = new GroupCommit(commit, () => false);
  await Promise.all([1, 2, 3].map((work) => group.add(work)));
  const outcomes = await Promise.allSettled([4, 13, 5].map((work) => group.add(work)));
  expect(outcomes.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
  expect(commits).toEqual([[1, 2, 3], [4], [5]]);
});

test("a lock that outlasts its wait is not waited for again by each write", async () => {
  let tries = 0;
  const commit = () => {
    throw new Error(`locked ${++tries}`);
  };
  const group = new GroupCommit(commit, () => true);
  const outcomes = await Promise.allSettled([1, 2, 3].map((work) => group.add(work)));
  expect(outcomes.map(({ status }) => status)).toEqual(["rejected", "rejected", "rejected"]);
  expect(tries).toBe(1);
});

async function crowd() {
  const dir = tempDir();
  const [store, other] = [await openStore(dir), await openStore(dir)];
  onTestFinished(() => Promise.all([store.close(), other.close()]).then(() => {}));
  const fresh = { namespace: "default", kind: "session", cwd: dir, status: "running", summary: {} } as const;
  const leases = await Promise.all(Array.from({ length: 20 }, (_, at) => store.create({ ...fresh, id: `s${at}` }, [])));
  const typesIn = async (key: (typeof leases)[number]) => (await other.read(key)).map(({ event }) => event.type);
  return { store, leases, typesIn };
}

test("among many writers, an append that has resolved is on disk, and a lost lease fails only its own", async () => {
  const { store, leases, typesIn } = await crowd();
  const appends = leases.map(async (lease, at) => {
    await store.append({ ...lease, token: at === 7 ? 0 : lease.token }, [{ type: "one" }, { type: "two" }]);
    return typesIn(lease);
  });
  const outcomes = await Promise.all(appends.map((append) => append.catch((error) => error)));
  expect(outcomes).toEqual(leases.map((_, at) => (at === 7 ? expect.any(BusyError) : ["one", "two"])));
  expect(await typesIn(leases[7])).toEqual([]);
});

test("a read, a release and a close come after the appends that were asked for before them", async () => {
  const { store, leases, typesIn } = await crowd();
  const [first, second, third] = leases;
  const event = { type: "as it was" };
  const appends = [store.append(first, [event])];
  event.type = "changed since";
  expect(await store.read(first)).toMatchObject([{ event: { type: "as it was" } }]);
  appends.push(store.append(second, [{ type: "released" }]));
  await store.release(second);
  appends.push(store.append(third, [{ type: "closed" }]));
  await store.close();
  await Promise.all(appends);
  expect([await typesIn(second), await typesIn(third)]).toEqual([["released"], ["closed"]]);
});
