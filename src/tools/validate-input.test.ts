import { expect, test } from "vitest";
import { inputProblems, schemaProblems } from "./validate-input.js";

const inputSchema = Object.freeze({
  type: "object",
  properties: Object.freeze({
    path: Object.freeze({ type: "string" }),
    größen: { type: "array", items: { $ref: "#/$defs/size" } },
  }),
  $defs: { size: { type: "integer" } },
  required: ["path"],
  additionalProperties: false,
});
const spec = { name: "T", description: "", inputSchema };

test("a frozen schema accepts good input and is not written to", async () => {
  expect(await inputProblems(spec, { path: "a", größen: [1] })).toBeUndefined();
  expect(Object.getOwnPropertyNames(inputSchema.$defs.size)).toEqual(["type"]);
});

test.each([
  [{ paht: "a" }, '- "path" is required.\n- Unknown argument "paht". Did you mean "path"?'],
  [{ path: 1 }, '- path: Expected "string", not "number".'],
  [{ path: "a", größen: [1, "2"] }, '- größen.1: Expected "integer", not "string".'],
  [null, '- Expected "object", not "null".'],
])("%j gets one line for each mistake", async (input, lines) => {
  expect(await inputProblems(spec, input)).toBe(`Invalid input for T:\n${lines}`);
});

test("a thousand mistakes make a short message", async () => {
  expect(await inputProblems(spec, { path: "a", größen: Array(1000).fill("") })).toMatch(/^(.*\n){6}- and 995 more$/);
});

test("a broken schema lets nothing through", async () => {
  expect(await inputProblems({ ...spec, inputSchema: { $ref: "#/nowhere" } }, {})).toContain("could not be checked");
});

test("any JSON value can be checked, and a broken schema is not the value's fault", async () => {
  const list = { type: "array", items: { type: "number" } };
  expect(await schemaProblems(list, [1])).toEqual([]);
  expect(await schemaProblems(list, [1, "2"])).toEqual(['1: Expected "number", not "string".']);
  const unreached = (a: unknown) => schemaProblems({ properties: { a, type: { $ref: "#" } } }, null);
  expect(await unreached({ type: ["string", "null"], default: { type: "cat" } })).toEqual([]);
  await expect(unreached({ $ref: "#/gone" })).rejects.toThrow("leads nowhere");
  await expect(unreached({ type: "strng" })).rejects.toThrow('Did you mean "string"?');
  await expect(unreached({ pattern: "(" })).rejects.toThrow("pattern");
});

test("a name that every object inherits is neither present nor wrong", async () => {
  expect(await schemaProblems({ required: ["constructor"] }, {})).toEqual(['"constructor" is required.']);
  expect(await schemaProblems({ items: { properties: { valueOf: { type: "string" } } } }, [{}])).toEqual([]);
});

test("a value that the library chokes on is a problem, not a fault", async () => {
  expect(await schemaProblems({ additionalProperties: false }, { "\ud800": 1 })).toEqual([
    expect.stringContaining("could not be checked"),
  ]);
});
