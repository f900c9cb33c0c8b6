import fc from "fast-check";

const ODD = ["", ..."\0\n\r\t %@:/\\[]#?=,.-*0é😀", "\ud83d", "9".repeat(30)];

/** One of the samples, with up to four short stretches of it replaced. */
export function mutated(samples: readonly string[]): fc.Arbitrary<string> {
  const edit = fc.tuple(fc.nat(), fc.nat(3), fc.oneof(fc.constantFrom(...ODD), fc.string({ maxLength: 2 })));
  return fc.tuple(fc.constantFrom(...samples), fc.array(edit, { maxLength: 4 })).map(([sample, edits]) =>
    edits.reduce((text, [place, length, added]) => {
      const at = place % (text.length + 1);
      return text.slice(0, at) + added + text.slice(at + length);
    }, sample),
  );
}
