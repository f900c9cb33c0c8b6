import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { GateworkError } from "../../src/core/errors.js";
import { openStore as openEmbedded } from "../../src/store/open-store.js";
import { openStore as openPostgres } from "../../src/store/postgres/postgres-store.js";
import type { Store } from "../../src/store/store.js";
import { tempDir } from "../support/files.js";
import { lacksPostgres, type Postgres, startPostgres } from "../support/postgres.js";
import { closedAfterTest, newJournal, newMemory } from "../support/store-fixtures.js";

const ids = fc.constantFrom("a", "a%", "a\0", "\\é\ud83d");
const ACTIONS = [
  "create",
  "create",
  "claim",
  "append",
  "digest",
  "renew",
  "release",
  "entrust",
  "fence",
  "remove",
  "remember",
  "forget",
] as const;
const calls = fc.record({
  action: fc.constantFrom(...ACTIONS),
  id: ids,
  other: fc.option(ids, { freq: 2, nil: undefined }),
  token: fc.integer({ min: 1, max: 2 }),
  /** Which of the fenced stores so far makes the call. */
  through: fc.nat(3),
});
type Call = typeof calls extends fc.Arbitrary<infer Value> ? Value : never;

/** Times and the numbers of events are each store's own. */
const comparable = (value: unknown) =>
  JSON.stringify(value, (name, each) => (/^(at|seq|\w+At)$/.test(name) ? undefined : each));

async function play(root: Store, namespace: string, script: readonly Call[]) {
  const stores = [root];
  const seen: unknown[] = [];
  for (const [at, { action, id, other, token, through }] of script.entries()) {
    const store = stores[through] ?? root;
    const lease = { namespace, id, token };
    const events = [{ type: `${at}`, step: other, text: id }];
    const work = {
      create: () => store.create(newJournal({ namespace, id, parent: other }), events),
      claim: () => store.claim(lease),
      append: () => store.append(lease, events),
      digest: () => store.append(lease, other ? events : [], { status: id, summary: { at, id } }),
      renew: () => store.renew(lease),
      release: () => store.release(lease),
      entrust: () => store.entrust(lease),
      fence: async () => stores.push(await store.fence({ namespace, id: "a", name: "\0", attempt: token })),
      remove: () => store.remove(lease),
      remember: () =>
        store.putMemories(namespace, [newMemory({ id, content: `${id} ${at}`, tags: other ? [other] : [] })]),
      forget: () => store.deleteMemory(namespace, id),
    }[action];
    seen.push(await work().catch(({ name, message }: GateworkError) => [name, message]));
    seen.push(await root.read(lease, { withChildren: true }), await root.list({ namespace, idPrefix: id }));
  }
  seen.push(await root.list({ namespace, orderBy: "updatedAt" }), await root.listMemories({ namespace }));
  return seen.map((each) => JSON.parse(comparable(each) ?? "null"));
}

describe.skipIf(lacksPostgres)("the two stores", () => {
  let postgres: Postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres.stop());

  test("answer any series of calls alike", async () => {
    const embedded = await closedAfterTest(openEmbedded(tempDir()));
    const shared = await closedAfterTest(openPostgres(await postgres.newDatabase()));
    let round = 0;
    await fc.assert(
      fc.asyncProperty(fc.array(calls, { minLength: 15, maxLength: 40 }), async (script) => {
        const namespace = `n${round++}`;
        expect(await play(shared, namespace, script)).toEqual(await play(embedded, namespace, script));
      }),
      { numRuns: 60, endOnFailure: true },
    );
  });

  test("differ in that PostgreSQL refuses a blob over 128 MiB", async () => {
    const shared = await closedAfterTest(openPostgres(await postgres.newDatabase()));
    await expect(shared.putBlob("default", new Uint8Array((128 << 20) + 1))).rejects.toThrow(/over the 128 MiB.*file/);
  });
});
