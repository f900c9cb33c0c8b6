// Real samples with faults put into them, for the tests of the readers.
import fc from "fast-check";
import { expect } from "vitest";
import { messageOf } from "../../src/core/errors.js";
import { isRecord } from "../../src/core/values.js";

/** For a longer search than CI has time for, set VITEST_FUZZ_FACTOR. */
export const runs = (count: number) => ({ numRuns: count * Number(process.env.VITEST_FUZZ_FACTOR ?? 1) });

/** A sample with a few stretches cut out, or replaced by `pieces` or by other stretches of the samples. */
export function damagedText(samples: readonly string[], pieces: readonly string[]) {
  const all = samples.join("\n");
  const stretch = fc.tuple(anywhere, fc.nat(60)).map(([at, length]) => all.slice(at % all.length).slice(0, length));
  const filling = fc.oneof(stretch, fc.string({ unit: fc.constantFrom(...pieces), maxLength: 3 }));
  const edits = fc.array(fc.tuple(anywhere, fc.nat(12), filling), { minLength: 1, maxLength: 3 });
  return fc.tuple(fc.constantFrom(...samples), edits).map(([sample, list]) =>
    list.reduce((text, [place, cut, added]) => {
      const at = place % (text.length + 1);
      return text.slice(0, at) + added + text.slice(at + cut);
    }, sample),
  );
}

export const anywhere = fc.noBias(fc.nat());

const INHERITED = ["__proto__", "constructor", "toString", "valueOf", "length"];
const ODD_VALUES = [
  ...[
    null,
    true,
    0,
    -1,
    0.5,
    2 ** 31,
    2 ** 53,
    1e308,
    "",
    " ",
    "\0",
    "\ud800",
    "../..",
    "${{",
    "${{ 1 }}",
    ...INHERITED,
  ],
  ...[[], {}, [[]], [null], [{}], { toString: 1 }, [{ toString: 1 }]],
];

function slotsOf(value: unknown): [parent: object, key: string][] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, item]): [object, string][] => [[value, key], ...slotsOf(item)]);
}

/** A sample of JSON in which a value or two are removed, replaced or added: odd ones, or other parts of the samples. */
export function damagedValue(samples: readonly unknown[]) {
  const slots = samples.flatMap(slotsOf);
  const key = fc.oneof(fc.constantFrom(...INHERITED), fc.constantFrom(...new Set(slots.map(([, name]) => name))));
  const part = fc.constantFrom(...slots.map(([parent, name]): unknown => Reflect.get(parent, name)));
  const value = fc.option(fc.oneof(fc.constantFrom<unknown>(...ODD_VALUES), part), { nil: undefined });
  const edits = fc.array(fc.tuple(anywhere, fc.option(key, { freq: 2 }), value), { minLength: 1, maxLength: 2 });
  return fc.tuple(fc.noBias(fc.constantFrom(...samples)), edits).map(([sample, list]): unknown => {
    const copy = structuredClone(sample);
    for (const [at, added, item] of list) {
      const own = slotsOf(copy);
      const [parent, name] = own[at % own.length] ?? [{}, ""];
      const slot = isRecord(parent) ? (added ?? name) : name;
      Object.defineProperty(parent, slot, { value: structuredClone(item), enumerable: true, configurable: true });
    }
    return JSON.parse(JSON.stringify(copy));
  });
}

const SLIP_OF_OURS = /is not a function|is not iterable|Cannot (read|convert|destructure)|call stack|\[object Object]/;

/** The result, or `undefined` after an error of one of these classes that is worded for its reader. */
export function unlessRefused<T>(read: () => T, ...kinds: (new (...args: never[]) => Error)[]): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!kinds.some((kind) => (error as Error).constructor === kind)) throw error;
    expect(messageOf(error)).not.toMatch(SLIP_OF_OURS);
    return undefined;
  }
}
