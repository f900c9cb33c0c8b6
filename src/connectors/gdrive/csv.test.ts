import fc from "fast-check";
import { expect, test } from "vitest";
import { parseCsv, toCsv } from "./csv.js";

test("any table survives being written and read", () => {
  const cell = fc.string({ unit: fc.constantFrom(...'",\r\n\t =a報🙂') });
  const table = fc
    .integer({ min: 1, max: 4 })
    .chain((width) => fc.array(fc.array(cell, { minLength: width, maxLength: width })));
  fc.assert(
    fc.property(table, (rows) => void expect(parseCsv(toCsv(rows))).toEqual(rows)),
    { seed: 1 },
  );
});

test("a last line needs no ending, and a bare cell may hold a quote", () => {
  expect(parseCsv('5" disk,b\nc,')).toEqual([
    ['5" disk', "b"],
    ["c", ""],
  ]);
  expect(parseCsv("a,b\tc", "\t")).toEqual([["a,b", "c"]]);
});

test.each(['a\n"open', 'a\n"b"c'])("%j is refused by its row", (text) => {
  expect(() => parseCsv(text)).toThrow("row 2");
});

test("a cell may be nothing but quotes, millions of them", () => {
  expect(parseCsv(`"${'""'.repeat(4e6)}"`)[0]?.[0]?.length).toBe(4e6);
});
