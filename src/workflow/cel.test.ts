import { expect, test, vi } from "vitest";
import { compileOverPayload } from "./payload-expressions.js";

// The real limit, only shorter.
vi.mock("../core/within-time.js", async (original) => {
  const { withinTime } = await original<typeof import("../core/within-time.js")>();
  return { withinTime: (what: string, _: number, work: () => unknown) => withinTime(what, 100, work) };
});

const payload = { title: `${"a".repeat(60)}!`, list: Array.from({ length: 1000 }, (_, index) => index) };
const evaluate = (source: string) => compileOverPayload(source).evaluate({ event: "push", payload });

test.each([
  ["a pattern that runs away on what was sent", 'payload.title.matches("^(a+)+$")', "took over"],
  ["loops in loops", `${[..."abcd"].map((name) => `payload.list.all(${name}, `).join("")}true))))`, "took over"],
  ["deep brackets", `${"(".repeat(300)}1${")".repeat(300)}`, "250"],
  ["a sum too long for the stack", `1${"+1".repeat(45_000)}`, "nested too deeply"],
  ["a long text", `"${"x".repeat(100_000)}"`, "100,000 characters at most"],
  ["a number that JSON would round", "9007199254740993", "Convert it with string()"],
])("%s is refused, in few words", (_, source, message) => {
  expect(() => evaluate(source)).toThrow(message);
  expect(() => evaluate(source)).toThrow(/^.{0,2200}$/s);
});
