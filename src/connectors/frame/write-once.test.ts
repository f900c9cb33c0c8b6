import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { connected } from "../../../test/support/connectors.js";
import { loopback } from "../../../test/support/loopback.js";
import { ConnectorError } from "./fault.js";
import { OutcomeUnknownError, writeOnce } from "./write-once.js";

vi.mock("node:timers/promises", () => ({ setTimeout: async () => {} }));

const MADE = { fields: { id: 1 }, text: "Made." };
const FAULTS = ["none", "refused", "lost request", "lost answer"];

/** Each sitting dies at its nth point, of those before and after every effect. A last one meets no trouble. */
async function sittings(kind, crashes, faults, mayResend = false) {
  let [made, left, record] = [0, 0, undefined];
  const point = () => {
    if (--left < 0) throw new Error("Died");
  };
  const action = {
    isIdempotent: () => kind === "key",
    find: kind === "find" ? async () => (made > 0 ? MADE : undefined) : undefined,
    async write() {
      point();
      const fault = faults.shift() ?? "none";
      if (fault === "none" || fault === "lost answer") made = kind === "key" ? 1 : made + 1;
      point();
      if (fault !== "none") throw new ConnectorError(fault, { mayHaveHappened: fault !== "refused" });
      return MADE;
    },
  };
  const ledger = {
    read: async () => record,
    async write(next) {
      point();
      record = next;
      point();
    },
  };
  const write = { title: "Acme", action, context: { signal: new AbortController().signal }, mayResend };
  const ends = [];
  for (left of [...crashes, Infinity]) {
    if (ends.length === crashes.length) faults.length = 0;
    ends.push(await writeOnce(write, ledger).catch((error) => error));
  }
  return { made, ends };
}

test.each(["find", "key", "neither"])("with %s, no crash or lost answer makes a write twice", async (kind) => {
  const trouble = [fc.array(fc.nat(14), { maxLength: 5 }), fc.array(fc.constantFrom(...FAULTS))];
  const holds = fc.asyncProperty(...trouble, async (crashes, faults) => {
    const { made, ends } = await sittings(kind, crashes, [...faults]);
    const last = ends.at(-1);
    if (kind === "neither" && last instanceof OutcomeUnknownError) expect(made).toBeLessThan(2);
    else expect([made, last]).toEqual([1, MADE]);
  });
  await fc.assert(holds, { seed: 8, numRuns: 1000 });
});

test("without a key or a look-up, a refusal is sent again, and a doubt only on request", async () => {
  expect(await sittings("neither", [99], ["refused"])).toMatchObject({ made: 1, ends: [{ message: "refused" }, MADE] });
  expect((await sittings("neither", [99], ["lost answer"])).ends[0].message).toMatch(/^Acme: outcome unknown/);
  expect((await sittings("neither", [99], ["lost answer"], true)).made).toBe(2);
  expect((await sittings("find", [99], Array(9).fill("lost request"))).ends[0]).toMatchObject({
    message: "lost request Gave up after 3 tries.",
    mayHaveHappened: true,
  });
});

test.each(["send", "json", "open", "pages"])("a refused %s after the write does not undo it", async (method) => {
  const { url, received } = await loopback((response, at) => response.writeHead(at === 1 ? 403 : 200).end("{}"));
  async function write(_, { http }) {
    await http.send({ path: "/comments", json: {} });
    return http[method]({ path: "/comments/1" }, () => ({ items: [] }), 1);
  }
  const actions = { add: { input: {}, write } };
  const { call } = connected({ title: "Acme", settings: {}, baseUrl: () => url, actions }, {});
  await expect(call("add")).rejects.toThrow("HTTP 403");
  await expect(call("add")).rejects.toThrow("outcome unknown");
  expect(received).toHaveLength(2);
});

test("a write that is sent again on request ends for good, so that retries add no copies", async () => {
  for (const faults of [Array(9).fill("lost answer"), ["lost answer", "refused"]])
    expect((await sittings("neither", [99], faults, true)).ends[0]).toBeInstanceOf(OutcomeUnknownError);
});
