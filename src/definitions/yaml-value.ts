import { isAlias, isMap, isNode, isScalar, isSeq, type Scalar, type YAMLMap } from "yaml";
import { suggest } from "../core/suggest.js";
import { isRecord } from "../core/values.js";
import { MAX_DEPTH, TOO_DEEP } from "../workflow/plain-json.js";
import { MAX_DEFINITION_BYTES } from "./read-text-file.js";

/** What a value counts for besides its text: about one short line. */
const BYTES_PER_VALUE = 25;

/** A value, with the size and depth that it has once its aliases are written out. */
interface Measured {
  readonly value: unknown;
  readonly bytes: number;
  readonly depth: number;
}

/**
 * The plain value of a YAML node, in one pass. The library's own conversion searches the document for each alias and
 * the mapping for each key, and guards against explosions by a count that also refuses honest reuse.
 */
export function plainValue(
  root: unknown,
  refuse: (node: unknown, message: string) => never,
  textFields?: RegExp,
): unknown {
  /** An anchor has no value while its own node is being read. */
  const anchors = new Map<string, Measured | undefined>();
  let repeatedBytes = 0;
  const place: unknown[] = [];

  function read(node: unknown): Measured {
    if (isAlias(node)) return repeat(node, node.source);
    const anchor = isNode(node) ? node.anchor : undefined;
    if (anchor) anchors.set(anchor, undefined);
    const measured = readContent(node);
    if (measured.depth > MAX_DEPTH) refuse(node, `this ${TOO_DEEP}`);
    // An anchor of the same name inside this node comes later in the text, and so stands.
    if (anchor && !anchors.get(anchor)) anchors.set(anchor, measured);
    return measured;
  }

  function readAt(key: unknown, node: unknown): Measured {
    place.push(key);
    const measured = read(node);
    place.pop();
    return measured;
  }

  function readScalar(node: Scalar): unknown {
    if (typeof node.value !== "number") return node.value;
    if (textFields?.test(place.map(String).join("."))) return node.source;
    return isSpoilt(node.value, node.source)
      ? refuse(node, "this cannot be kept exactly as a number. Put quotes round it.")
      : node.value;
  }

  function readContent(node: unknown): Measured {
    if (isMap(node)) return readMap(node);
    if (isSeq(node)) {
      const items = node.items.map((item, index) => readAt(index, item));
      return holding(
        items,
        items.map(({ value }) => value),
      );
    }
    const value = isScalar(node) ? readScalar(node) : null;
    return { value, bytes: BYTES_PER_VALUE + (typeof value === "string" ? value.length : 0), depth: 0 };
  }

  function repeat(alias: unknown, name: string): Measured {
    if (!anchors.has(name)) refuse(alias, `no anchor &${name} is set above. ${suggest(name, anchors.keys())}`);
    const target = anchors.get(name) ?? refuse(alias, `the alias *${name} is inside its own anchor.`);
    repeatedBytes += target.bytes;
    if (repeatedBytes > MAX_DEFINITION_BYTES) refuse(alias, "the aliases up to here repeat more than 5 MB. Use fewer.");
    return target;
  }

  function readMap(map: YAMLMap): Measured {
    const entries = new Map<string, unknown>();
    const ownKeys = new Set<string>();
    const parts: Measured[] = [];
    for (const { key, value } of map.items) {
      const isMerge = isScalar(key) && typeof key.value === "symbol";
      if (!isScalar(key) || !(isMerge || typeof key.value === "string")) {
        const advice = isMap(key)
          ? "write an expression as ${{ … }}, and quote it inside { } or [ ]"
          : "put quotes round it";
        refuse(key ?? map, `a key must be text: ${advice}.`);
      }
      // Schemas drop this key without a word.
      if (key.value === "__proto__") refuse(key, 'a key cannot be "__proto__". Rename it.');
      const [name, entry] = [read(key), readAt(key.value, value)];
      parts.push(name, entry);
      if (isMerge) {
        for (const source of [entry.value].flat()) {
          if (!isRecord(source)) refuse(key, '"<<" takes a mapping, or a list of mappings.');
          for (const [merged, item] of Object.entries(source)) if (!entries.has(merged)) entries.set(merged, item);
        }
      } else {
        if (ownKeys.has(String(name.value))) refuse(key, "this key is already set above. Remove one of the two.");
        ownKeys.add(String(name.value));
        entries.set(String(name.value), entry.value);
      }
    }
    return holding(parts, Object.fromEntries(entries));
  }

  return read(root).value;
}

/** A long id loses its last digits, and a commit such as 1234e567 is infinite, which JSON turns into null. */
function isSpoilt(value: number, source = ""): boolean {
  if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return false;
  return !Number.isFinite(value) || (!/^[-+]?[\d.]+[eE]/.test(source) && source !== String(value));
}

function holding(parts: readonly Measured[], value: unknown): Measured {
  return {
    value,
    bytes: parts.reduce((sum, { bytes }) => sum + bytes, BYTES_PER_VALUE),
    depth: 1 + parts.reduce((deepest, { depth }) => Math.max(deepest, depth), 0),
  };
}
