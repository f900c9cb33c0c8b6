/** A top-level item or `use` of a module, with its attributes. */
export interface RustItem {
  /** `fn`, `mod`, `use` and so on; `#!` for an inner attribute, `!` for a macro call. */
  readonly kind: string;
  readonly name: string;
  /** From the first attribute to the name. */
  readonly header: string;
  readonly text: string;
  /** `text` with comments and literals blanked. */
  readonly code: string;
  /** `text` less comments and layout, so that equal tokens mean equal behaviour. */
  readonly tokens: string;
  readonly line: number;
  /** Whether it exists only for tests: it or a module around it is under `#[cfg(test)]` or `#[test]`. */
  readonly isForTests: boolean;
  readonly isTest: boolean;
  /** The items of an inline module. */
  readonly children: readonly RustItem[];
}

interface Views {
  readonly source: string;
  readonly code: string;
  readonly uncommented: string;
}

const CFG_TEST = /\[\s*cfg\(\s*(?:all\((?:[^()]*,)?\s*)?test\s*[,)]/;
const TEST = /#\[\s*(?:\w+::)*(?:test|rstest|test_case)\b/;
const COMMENT_OR_LITERAL = /\/\/.*|\/\*|\b[bc]?r(#*)"[\s\S]*?"\1|"(?:[^"\\]|\\[\s\S])*"|'(?:[^'\\]|\\.[^']*)'/gu;
const TOKEN = new RegExp(`${COMMENT_OR_LITERAL.source}|\\w+|\\S`, "gu");
const DECLARATION =
  /^\s*(?:pub\b\s*(?:\([^)]*\))?\s*)?(?:(?:async|unsafe|extern|const(?=\s+(?:fn|unsafe)\b))\s+)*(mod|fn|impl|use|struct|enum|union|trait|type|const|static|crate|macro_rules)\b[\s!]*(?:mut\s+|r#)?([\p{L}\w]*)/u;

export function rustItems(source: string): RustItem[] {
  // Items are met in the order of the text, so each line is counted once.
  let [counted, line] = [0, 1];
  const lineAt = (offset: number): number => {
    for (; counted < offset; counted++) if (source[counted] === "\n") line++;
    return line;
  };
  return itemsIn({ ...viewsOf(source), lineAt }, 0, source.length, false);
}

function itemsIn(
  views: Views & { lineAt(offset: number): number },
  from: number,
  to: number,
  isInTests: boolean,
): RustItem[] {
  const { source, code, uncommented } = views;
  const items: RustItem[] = [];
  const skipSpace = (at: number): number => at + (/^[\s;]*/.exec(code.slice(at, to))?.[0].length ?? 0);
  let areForTests = isInTests;
  for (let start = skipSpace(from); start < to; ) {
    const isInner = /^#\s*!/.test(code.slice(start, to));
    let body = start;
    while (!isInner && body < to && code[body] === "#") body = skipSpace(endOf(code, body, to, "]"));
    const [declaration = "", kind = isInner ? "#!" : "!", name = ""] = DECLARATION.exec(code.slice(body, to)) ?? [];
    const end = endOf(code, body, to, isInner ? "]" : /^(use|const|static|type)$/.test(kind) ? ";" : ";}");
    const attributes = code.slice(start, body);
    if (isInner && CFG_TEST.test(code.slice(start, end))) areForTests = true;
    const isTest = TEST.test(kind === "!" ? code.slice(start, end) : attributes);
    const isForTests = areForTests || isTest || CFG_TEST.test(attributes);
    const isBlock = kind === "mod" && code[end - 1] === "}";
    items.push({
      kind,
      name,
      header: tokensOf(uncommented.slice(start, body + declaration.length)),
      text: source.slice(start, end),
      code: code.slice(start, end),
      tokens: tokensOf(uncommented.slice(start, end)),
      line: views.lineAt(start),
      isForTests,
      isTest,
      children: isBlock ? itemsIn(views, code.indexOf("{", body) + 1, end - 1, isForTests) : [],
    });
    start = skipSpace(end);
  }
  return items;
}

/** Just past the first of `marks` that is outside all brackets. */
function endOf(code: string, start: number, limit: number, marks: string): number {
  let depth = 0;
  for (let at = start; at < limit; at++) {
    const character = code.charAt(at);
    if ("([{".includes(character)) depth++;
    else if (")]}".includes(character)) depth--;
    if (depth <= 0 && marks.includes(character)) return at + 1;
  }
  return limit;
}

function tokensOf(text: string): string {
  const tokens = text.match(TOKEN) ?? [];
  // rustfmt adds a last comma when it wraps a list.
  return tokens.filter((token, at) => token !== "," || !/^[)\]}]$/.test(tokens[at + 1] ?? "")).join(" ");
}

/** Each view keeps every offset, so that a brace in a string or a test in a comment is not taken for code. */
function viewsOf(source: string): Views {
  const pattern = new RegExp(COMMENT_OR_LITERAL);
  let code = "";
  let uncommented = "";
  for (let match = pattern.exec(source); match; match = pattern.exec(source)) {
    if (match[0] === "/*") pattern.lastIndex = endOfComment(source, match.index);
    const between = source.slice(code.length, match.index);
    const blank = " ".repeat(pattern.lastIndex - match.index);
    code += between + blank;
    uncommented += between + (match[0].startsWith("/") ? blank : match[0]);
  }
  const rest = source.slice(code.length);
  return { source, code: code + rest, uncommented: uncommented + rest };
}

/** Block comments nest. */
function endOfComment(source: string, start: number): number {
  let depth = 0;
  for (const { 0: mark, index } of source.slice(start).matchAll(/\/\*|\*\//g)) {
    depth += mark === "/*" ? 1 : -1;
    if (depth === 0) return start + index + 2;
  }
  return source.length;
}
