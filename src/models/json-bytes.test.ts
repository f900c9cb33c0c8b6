import fc from "fast-check";
import { expect, test } from "vitest";
import { ByteLog } from "./json-bytes.js";

test("any stretch of a log reads as it was written, and a view that was handed out never changes", () => {
  const piece = fc.tuple(fc.constantFrom("a", "é", "😀", ""), fc.nat(6000)).map(([unit, times]) => unit.repeat(times));
  const property = fc.property(fc.array(piece, { maxLength: 12 }), fc.nat(), fc.nat(), (pieces, one, other) => {
    const log = new ByteLog();
    const handedOut = pieces.map((text) => {
      log.append(text);
      return log.views();
    });
    const whole = Buffer.from(pieces.join(""));
    const [start, end] = [one % (whole.length + 1), other % (whole.length + 1)].sort((a, b) => a - b);
    expect(log.length).toBe(whole.length);
    expect(Buffer.concat(log.views(start, end)).equals(whole.subarray(start, end))).toBe(true);
    for (const [at, views] of handedOut.entries())
      expect(Buffer.concat(views).toString()).toBe(pieces.slice(0, at + 1).join(""));
  });
  fc.assert(property, { seed: 3, numRuns: 100 });
});
