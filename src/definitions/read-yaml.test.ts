import fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { readYaml } from "./read-yaml.js";

const read = (text: string) => readYaml(text, "a.yaml").value;
const lines = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index)).join("\n");

test.each([
  [
    "an alias explosion",
    `a0: &a0 x\n${lines(30, (n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`)}`,
    /a.yaml:\d+:.*repeat more than 5 MB/,
  ],
  [
    "an explosion of merges",
    `a0: &a0 {x: 1}\n${lines(60, (n) => `a${n + 1}: &a${n + 1} {<<: [*a${n}, *a${n}]}`)}`,
    /repeat more than 5 MB/,
  ],
  [
    "a long text repeated",
    `a: &a ${"x".repeat(100_000)}\nb: [${"*a,".repeat(90)}]`,
    /a.yaml:2:.*repeat more than 5 MB/,
  ],
  ["a million open brackets", `a: 1\nb: ${"[".repeat(1_000_000)}`, /a.yaml:2:.*100 levels/],
  ["a million lists in one line", "- ".repeat(1_000_000), /100 levels/],
  ["a staircase of mappings", lines(1000, (n) => `${" ".repeat(n)}a:`), /a.yaml:10\d:.*100 levels/],
  ["nesting through aliases", `a0: &a0 x\n${lines(200, (n) => `a${n + 1}: &a${n + 1} [*a${n}]`)}`, /100 levels/],
  ["a million stray brackets", "]".repeat(1_000_000), /a.yaml:1: Unexpected/],
  ["a misspelt alias", "a: &shared 1\nb: *shard", /a.yaml:2:.*Did you mean "shared"\?/],
  ["a misspelt alias of great length", `a: &${"a".repeat(99_000)} 1\nb: *${"b".repeat(99_000)}`, /no anchor/],
  ["a merge of text", "a:\n  <<: x", /a.yaml:2:.*takes a mapping/],
  ["a key that schemas would drop", "env:\n  __proto__: x", /a.yaml:2: a key cannot be "__proto__"/],
  ["an id too long for a number", "a: 1\nb: 1234567890123456789", /a.yaml:2:.*Put quotes round it/],
  ["a commit that reads as infinity", "a: 1234e567", /Put quotes round it/],
  ["what is not a number", "a: .nan", /Put quotes round it/],
  ["a second document", "a: 1\n---\nb: 2", /a.yaml:2: a second document/],
  ["a value that is not JSON", "a: !!binary aGk=", /a.yaml:1:.*tag/],
])("%s is refused", (_, text, message) => {
  expect(() => read(text)).toThrow(message);
});

test("2,000 steps may share one anchor, and a mapping may have 10,000 keys", () => {
  const steps = read(`- &base {timeout: 1m, id: x}\n${lines(2000, (n) => `- {id: s${n}, <<: *base}`)}`);
  expect(steps).toHaveProperty("2000", { id: "s1999", timeout: "1m" });
  expect(read(lines(10_000, (n) => `k${n}: ${n}`))).toHaveProperty("k9999", 9999);
});

test("merges, redefined anchors and odd keys read as the YAML library reads them", () => {
  const text =
    "a: &x {p: 1, q: 1}\nb: &y {q: 2, r: 2}\nc: {<<: [*x, *y], p: 3}\nd: &x [1]\ne: *x\nconstructor: {f: }\n? g";
  expect(JSON.stringify(read(text))).toBe(JSON.stringify(parse(text, { merge: true })));
});

test("an anchor that is set again inside its own node stands for the inner value", () => {
  expect(read("a: &x [&x 1]\nb: *x")).toEqual({ a: [1], b: 1 });
});

test("any JSON value reads as the YAML library reads it", () => {
  fc.assert(
    fc.property(fc.jsonValue(), (value) => {
      const text = stringify(value, { merge: true });
      fc.pre(!text.includes("__proto__"));
      expect(JSON.stringify(read(text))).toBe(JSON.stringify(parse(text)));
    }),
  );
});
