import fc from "fast-check";
import { expect, test } from "vitest";
import { mutationsOf } from "../../../../test/support/mutations.js";
import { modelIn, usageIn } from "./usage.js";

test("a damaged reply gives counts that a budget can add up, or none", () => {
  const usage = { inputTokens: 9, outputTokens: 2, totalTokens: 11, cachedReadTokens: 4, thoughtTokens: 1 };
  const replies = mutationsOf({ usage, _meta: { quota: { model_usage: [{ model: "m" }] } } });
  const property = fc.property(replies, (reply) => {
    expect(Object.values(usageIn(reply, "any") ?? {}).filter((n) => !(n >= 0 && Number.isFinite(n)))).toEqual([]);
    expect(typeof (modelIn(reply) ?? "")).toBe("string");
  });
  fc.assert(property, { seed: 11, numRuns: 300 });
});
