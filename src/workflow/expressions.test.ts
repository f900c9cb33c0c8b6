import fc from "fast-check";
import { expect, test } from "vitest";
import { damagedText, runs, unlessRefused } from "../../test/support/damage.js";
import { Expressions } from "./expressions.js";
import { render } from "./template.js";

const inputs = { n: 3, "dry-run": true, name: "Zoë", ratio: 2 };
const specs = {
  n: { type: "integer" },
  "dry-run": { type: "boolean" },
  name: { type: "string" },
  ratio: { type: "number" },
  absent: { type: "string" },
};
const data = { items: [1, 2.5], constructor: "mine", nested: { ok: true } };
const scope = {
  inputs: (name) => inputs[name],
  steps: () => ({ status: "passed", text: "${{ inputs.n }}", data }),
  env: () => undefined,
};
const evaluate = (source) => new Expressions(specs, ["sign-off", "draft-1"]).evaluate(source, scope);

test.each([
  ["inputs.n + 1", 4],
  ["inputs.n-1", 2],
  ["inputs.ratio * 0.25", 0.5],
  ["inputs.dry-run && inputs['dry-run']", true],
  ["steps.sign-off.data.items", [1, 2.5]],
  ["steps.draft-1.data.nested", { ok: true }],
  ["has(steps.sign-off.data.nope) || has(inputs.absent) || has(env.NOPE)", false],
  ["steps.sign-off.data.constructor", "mine"],
  ["steps.sign-off.data.?nope.orValue('none')", "none"],
  ['"""say "steps.nope" """', 'say "steps.nope" '],
  ['"steps.nope " + inputs.name', "steps.nope Zoë"],
])("%s", (source, value) => {
  expect(evaluate(source)).toEqual(value);
});

test.each([
  ["steps.sing-off.text", 'Did you mean "sign-off"?'],
  ["steps.sign-off.txt", 'Did you mean "text"?'],
  ["steps.sign-off.data.nope", "No such key: nope"],
  ["inputs.absent", "No such key: absent"],
  ["inputs.name + 1", "string + int"],
  ["inputs.ratio / 0.0", "Infinity"],
  ["steps", "followed by a name"],
  ["1 +", "Unexpected token"],
])("%s is an error, never a blank", (source, message) => {
  expect(() => evaluate(source)).toThrow(message);
});

test("a template is filled in once, and braces inside an expression do not end it", () => {
  expect(render("${{ steps.sign-off.text }} ${{ {'a': {'b': '}}'}} }} ${{ '${{' }}", evaluate)).toBe(
    '${{ inputs.n }} {"a":{"b":"}}"}} ${{',
  );
  expect(() => render("${{ inputs.n", evaluate)).toThrow("never closed");
});

test.each([
  ["item.files.map(item, item.name)", true],
  ["[1].map(item, (item) + 1).size() + item", true],
  ["inputs.n - item", true],
  ["item-inputs.n", true],
  ["[1].map(item, (item) + item) + ['item', {'a': 1}.item]", false],
])("whether %s is about the item: %s", (source, usesItem) => {
  expect(new Expressions(specs, []).compile(source).usesItem).toBe(usesItem);
});

test("a quote that is never closed is named", () => {
  expect(() => render("${{ 'a }}", evaluate)).toThrow("the quote ' after");
});

const MARKS = [
  "${{",
  "}}",
  "{",
  "}",
  '"',
  "'",
  "\\",
  " ",
  "\n",
  "é",
  "inputs.n",
  "steps.sign-off",
  "item",
  "__proto__",
];

test("any text passes through a literal unchanged, and any text round an expression stays as it is", () => {
  const text = fc.string({ unit: fc.constantFrom(...MARKS) });
  const plain = text.map((each) => each.replaceAll("$", ""));
  const holds = fc.property(plain, text, plain, (before, inside, after) => {
    expect(render(`${before}\${{ ${JSON.stringify(inside)} }}${after}`, evaluate)).toBe(before + inside + after);
  });
  fc.assert(holds, runs(100));
});

test("a damaged expression is refused, or gives plain JSON", () => {
  const samples = [
    "steps.sign-off.data.items.map(x, x * 2)[0] + inputs.n-1 > 2 ? {'a': [null]} : {}",
    "has(env.HOME) || inputs.name.matches('^Z') && inputs['dry-run']",
    "steps.draft-1.data.?nested.orValue({}).ok",
    "[timestamp('2020-01-01T00:00:00Z'), string(1.5e3 / 2), size(b'a'), int('7')]",
  ];
  const expressions = new Expressions(specs, ["sign-off", "draft-1"]);
  const holds = fc.property(damagedText(samples, [...MARKS, ..."()[].?-09", ".constructor"]), (source) => {
    const result = unlessRefused(() => ({ value: expressions.evaluate(source, scope) }), Error);
    if (result) expect(JSON.parse(JSON.stringify(result))).toStrictEqual(result);
  });
  fc.assert(holds, runs(500));
});
