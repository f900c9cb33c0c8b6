import type { Problem } from "./problems.js";

/** Of a definition, an input and a step's data. Whatever reads them afterwards may therefore be recursive. */
export const MAX_DEPTH = 100;
export const TOO_DEEP = `is nested more than ${MAX_DEPTH} levels deep. Flatten it.`;

/** The first part of a program's value that the journal would lose or choke on. The message lacks its subject. */
export function flawIn(value: unknown, depth = 0): Problem | undefined {
  if (typeof value === "number" && !Number.isFinite(value))
    return { place: [], message: `holds ${value}, which is not JSON. Give a finite number.` };
  const isCollection = value instanceof Map || value instanceof Set;
  if (isCollection || typeof value === "function" || typeof value === "bigint" || typeof value === "symbol") {
    const kind = isCollection ? value.constructor.name : typeof value;
    return { place: [], message: `holds a ${kind}, which is not JSON. Give plain data.` };
  }
  if (typeof value !== "object" || value === null) return undefined;
  if (depth === MAX_DEPTH) return { place: [], message: TOO_DEEP };
  for (const key of Object.keys(value)) {
    const flaw = flawIn(Reflect.get(value, key), depth + 1);
    if (flaw) return { ...flaw, place: [Array.isArray(value) ? Number(key) : key, ...flaw.place] };
  }
  return undefined;
}
