import fc from "fast-check";
import { expect, test } from "vitest";
import { MessagesReader } from "./stream.js";

test("the short cut for text reads an event exactly as the long way does, or leaves it alone", () => {
  const written = fc.array(fc.constantFrom("a", " ", "é", "😀", "}", '"', "\\", "\\n", '\\"', "\t", '"}}', "\\u00e9"));
  const kinds = fc.constantFrom("text", "thinking");
  let taken = 0;
  const property = fc.property(
    written,
    fc.nat(1),
    fc.constantFrom("}}", "}   }", "}}x"),
    kinds,
    (parts, index, end, type) => {
      const data = `{"type":"content_block_delta","index":${index},"delta":{"type":"text_delta","text":"${parts.join("")}"${end}`;
      const [short, long] = [0, 1].map(() => {
        const deltas: unknown[] = [];
        const reader = new MessagesReader((delta) => deltas.push(delta));
        reader.read({ type: "content_block_start", index: 0, content_block: { type } });
        return { reader, deltas };
      });
      const arrival = short.reader.readPlain(data);
      if (arrival === undefined) return void expect(short.deltas).toEqual([]);
      taken++;
      expect(arrival).toBe(long.reader.read(JSON.parse(data)));
      expect(short.deltas).toEqual(long.deltas);
    },
  );
  fc.assert(property, { seed: 5, numRuns: 3000 });
  expect(taken).toBeGreaterThan(30);
});
