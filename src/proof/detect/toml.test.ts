import fc from "fast-check";
import { expect, test } from "vitest";
import { damagedText, runs, unlessRefused } from "../../../test/support/damage.js";
import { readToml } from "./toml.js";

test("brackets, quotes and comments inside strings are only text", () => {
  const text = `[ project ] # it's\nabout = """\n[tool.poetry]\n"""\n"a".b = [\n'x[y]', # ]\n{ c = "d" }, "#"]`;
  expect(Object.fromEntries(readToml(text))).toEqual({
    project: [],
    "project.about": ["\n[tool.poetry]\n"],
    "project.a": [],
    "project.a.b": ["x[y]", "#"],
  });
});

test("an array of any strings comes back as it was written", () => {
  fc.assert(
    fc.property(fc.array(fc.string({ unit: "binary-ascii" })), (strings) => {
      expect(readToml(`key = ${JSON.stringify(strings, null, 2)}`).get("key")).toEqual(strings);
    }),
  );
});

test.each(['a = 1\nb = "x', "a = 1\nb = [\n1,", "a = 1\nb ="])("%j is refused with its line", (text) => {
  expect(() => readToml(text)).toThrow("line 2");
});

test.each([`a = ${"[".repeat(5000)}`, `${"a.".repeat(5000)}a = 1`])("deep nesting is refused (%#)", (text) => {
  expect(() => readToml(text)).toThrow("100 levels");
});

test("damaged TOML is read, or refused with a line", () => {
  const sample = `[a."b"] # c\nd = [1.5, { e = 'f' }, "\\u00e9"]\n[[g]]\nh.i = """\nj"""\n__proto__.k = true\n`;
  const holds = fc.property(damagedText([sample], [..."[]{}\"'\\.,=#\n", '"""', "__proto__"]), (text) => {
    if (!unlessRefused(() => readToml(text), Error))
      expect(() => readToml(text)).toThrow(/^line \d+ is not valid TOML/);
    expect(Object.keys(Object.prototype)).toEqual([]);
  });
  fc.assert(holds, runs(500));
});
