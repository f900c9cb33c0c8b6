import { expect, test } from "vitest";
import { withinTime } from "./within-time.js";

test("a regular expression that runs away is stopped, and the next work still runs", () => {
  const runaway = () => /^(a+)+$/.test(`${"a".repeat(100)}!`);
  expect(() => withinTime("the pattern", 20, runaway)).toThrow("the pattern took over 20");
  expect(withinTime("the sum", 60_000, () => 1 + 1)).toBe(2);
});

test("what the work throws comes through as it is", () => {
  expect(() => withinTime("parsing", 60_000, () => JSON.parse("{"))).toThrow(SyntaxError);
});
