import type { Pair, YAMLMap } from "yaml";
import { Composer, type CST, isAlias, isMap, isNode, isScalar, isSeq, Lexer, LineCounter, Parser } from "yaml";
import { DefinitionError } from "../core/errors.js";
import { MAX_DEPTH, TOO_DEEP } from "../workflow/plain-json.js";
import type { Place } from "../workflow/problems.js";
import { plainValue } from "./yaml-value.js";

export interface YamlFile {
  readonly value: unknown;
  /** `file:line` of a place, or of the nearest thing above it that the file has. */
  locate(place: Place): string;
}

type Refuse = (offset: number, message: string) => never;

const ADVICE: Readonly<Record<string, string>> = {
  TAB_AS_INDENT: "this line is indented with a tab. YAML needs spaces.",
  BLOCK_AS_IMPLICIT_KEY: 'a value that holds ": " must be quoted, or written as a block after "|".',
};

const PASTING_FAULTS: readonly (readonly [RegExp, string])[] = [
  [/^```/m, "this line is a Markdown fence. Remove it, and the one at the end."],
  [/^[ -]*([\w-]+:)?\u00A0/m, "this line has a no-break space, as pasted text often does. Type an ordinary space."],
];

/** Duplicate keys are found by `plainValue`. Tags such as !!binary and !!set would give values that are not JSON. */
const OPTIONS = { schema: "core", merge: true, uniqueKeys: false, resolveKnownTags: false } as const;

/**
 * Parses YAML 1.2, strictly. `label` is the file's name in messages. A number whose place, such as `steps.0.env.A`,
 * matches `textFields` stays text as it was written.
 */
export function readYaml(text: string, label: string, textFields?: RegExp): YamlFile {
  const lines = new LineCounter();
  const at = (offset: number): string => `${label}:${Math.max(1, lines.linePos(offset).line)}`;
  const refuse: Refuse = (offset, message) => {
    throw new DefinitionError([`${at(offset)}: ${message}`]);
  };

  const [document, second] = new Composer(OPTIONS).compose(tokensOf(text, lines, refuse), true, text.length);
  // Only the first, since one slip in YAML sets off many errors.
  const fault = document?.errors[0] ?? document?.warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
  if (fault) {
    // YAML's own messages for these would point at a later line, or at nothing that can be seen.
    for (const [pattern, advice] of PASTING_FAULTS) {
      const found = pattern.exec(text);
      if (found) refuse(found.index, advice);
    }
    refuse(fault.pos[0], ADVICE[fault.code] ?? `${fault.message}.`);
  }
  if (second)
    refuse(second.range[0], 'a second document starts here. Keep one definition in a file, and remove this "---".');

  const root = document?.contents;
  return {
    value: plainValue(root, (node, message) => refuse(offsetOf(node) ?? 0, message), textFields),
    locate: (place) => at(offsetAt(root, place)),
  };
}

/** The parser is fed by hand, so that absurd nesting or a stray bracket ends the work where it is met. */
function* tokensOf(text: string, lines: LineCounter, refuse: Refuse): Generator<CST.Token> {
  lines.addNewLine(0);
  for (const { index } of text.matchAll(/\n/g)) lines.addNewLine(index + 1);
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      yield token;
      if (token.type === "error") return;
    }
    // The stack also holds the document and the scalar in hand.
    if (parser.stack.length > MAX_DEPTH + 2) refuse(parser.offset, `this ${TOO_DEEP}`);
  }
  yield* parser.end();
}

function offsetOf(node: unknown): number | undefined {
  return isNode(node) ? node.range?.[0] : undefined;
}

/** A mapping may have a warning for each of its keys. */
const indexes = new WeakMap<YAMLMap, ReadonlyMap<unknown, Pair>>();

function pairsOf(map: YAMLMap): ReadonlyMap<unknown, Pair> {
  const pairs = indexes.get(map) ?? new Map(map.items.map((pair) => [isScalar(pair.key) && pair.key.value, pair]));
  indexes.set(map, pairs);
  return pairs;
}

function offsetAt(root: unknown, place: Place): number {
  let node = root;
  let offset = offsetOf(node) ?? 0;
  for (const key of place) {
    if (isAlias(node)) break;
    const pair = isMap(node) ? pairsOf(node).get(key) : undefined;
    node = isSeq(node) && typeof key === "number" ? node.items[key] : pair?.value;
    offset = offsetOf(pair?.key ?? node) ?? offset;
  }
  return offset;
}
