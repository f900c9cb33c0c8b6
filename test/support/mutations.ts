import fc from "fast-check";

/** What a careless program might write in a value's place. */
const oddValue = fc.oneof(
  fc.constantFrom<unknown>(null, true, false, "", "1e999", -1, 0.5, 1e308, [], {}, [null], [[{}]]),
  fc.constantFrom<unknown>({ toString: 1, valueOf: 1 }, [{ toString: 1, valueOf: 1 }]),
  fc.jsonValue({ maxDepth: 2 }),
);

type Path = readonly string[];

function pathsIn(value: unknown): Path[] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => [[key], ...pathsIn(inner).map((path) => [key, ...path])]);
}

function withValue(value: unknown, [key, ...rest]: Path, odd: unknown): unknown {
  if (key === undefined) return odd;
  if (typeof value !== "object" || value === null) return value;
  const inner = withValue(Reflect.get(value, key), rest, odd);
  return Array.isArray(value) ? Object.assign([...value], { [key]: inner }) : { ...value, [key]: inner };
}

/** A JSON sample with up to three of its parts replaced or left out. */
export function mutationsOf(sample: unknown): fc.Arbitrary<unknown> {
  const edit = fc.tuple(fc.constantFrom(...pathsIn(sample)), fc.option(oddValue, { nil: undefined }));
  return fc
    .array(edit, { maxLength: 3 })
    .map((edits) => JSON.parse(JSON.stringify(edits.reduce((value, each) => withValue(value, ...each), sample))));
}
