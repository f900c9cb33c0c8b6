import { messageOf } from "../../../core/errors.js";
import { isRecord } from "../../../core/values.js";

const MAX_DEPTH = 100;
const TOO_DEEP = `it is nested more than ${MAX_DEPTH} levels deep`;
const ESCAPES: Readonly<Record<string, string>> = { b: "\b", t: "\t", n: "\n", f: "\f", r: "\r", e: "\x1b" };

type Table = Record<string, unknown>;

const TOKEN =
  /[ \t]+|#.*|"""(?:\\[\s\S]|[^\\])*?"{3,5}|'''[\s\S]*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|[^\s#"'=[\]{},.]+|[\s\S]/g;

/**
 * Parses TOML so that two spellings of one setting compare equal. Numbers, booleans and dates stay text.
 * An error names the line on which the faulty statement starts.
 */
export function parseToml(text: string): Table {
  const tokens = tokensOf(text);
  let at = 0;
  const take = (token: string): boolean => tokens[at] === token && ++at > 0;
  const expect = (token: string): void => {
    if (!take(token)) throw new Error(`expected ${token} in place of ${JSON.stringify(tokens[at] ?? "the end")}`);
  };
  const closes = (token: string): boolean => {
    while (take("\n") || take(","));
    return take(token);
  };
  const key = (): string[] => {
    const parts = [unquote(tokens[at++] ?? "")];
    while (take(".")) parts.push(unquote(tokens[at++] ?? ""));
    if (parts.length > MAX_DEPTH) throw new Error(TOO_DEEP);
    return parts;
  };
  const pair = (table: Table, depth: number): void => {
    const parts = key();
    expect("=");
    descend(table, parts.slice(0, -1))[parts.at(-1) ?? ""] = value(depth + parts.length);
  };
  const value = (depth: number): unknown => {
    if (depth > MAX_DEPTH) throw new Error(TOO_DEEP);
    if (take("[")) {
      const items: unknown[] = [];
      while (!closes("]")) items.push(value(depth + 1));
      return items;
    }
    if (take("{")) {
      const table = newTable();
      while (!closes("}")) pair(table, depth);
      return table;
    }
    const start = at;
    while (!/^[\n,\]}]/.test(tokens[at] ?? "\n")) at++;
    if (at === start) throw new Error("a value is missing");
    const parts = tokens.slice(start, at);
    return parts.map(unquote).join("");
  };

  const root = newTable();
  let table = root;
  const header = (): void => {
    const isList = take("[");
    const parts = key();
    if (isList) {
      const [parent, name] = [descend(root, parts.slice(0, -1)), parts.at(-1) ?? ""];
      const list = parent[name];
      if (Array.isArray(list)) list.push(newTable());
      else parent[name] = [newTable()];
      expect("]");
    }
    expect("]");
    table = descend(root, parts);
  };
  while (at < tokens.length) {
    if (take("\n")) continue;
    const start = at;
    try {
      if (take("[")) header();
      else pair(table, 0);
    } catch (cause) {
      const line = tokens.slice(0, start).join("").split("\n").length;
      throw new Error(`line ${line} is not valid TOML: ${messageOf(cause)}`, { cause });
    }
  }
  return root;
}

function tokensOf(text: string): string[] {
  const tokens: string[] = [];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === '"' || token === "'")
      throw new Error(`line ${text.slice(0, index).split("\n").length} is not valid TOML: a string never ends`);
    if (!/^[ \t#]/.test(token)) tokens.push(token);
  }
  return tokens;
}

/** With no prototype, so that `__proto__` is a key like any other. */
function newTable(): Table {
  return Object.create(null);
}

function descend(root: Table, parts: readonly string[]): Table {
  return parts.reduce((table, part) => {
    table[part] ??= newTable();
    const child = table[part];
    const next: unknown = Array.isArray(child) ? child.at(-1) : child;
    if (!isRecord(next)) throw new Error(`${part} is not a table`);
    return next;
  }, root);
}

function unquote(token: string): string {
  const [, mark, body = token] = /^("""|'''|"|')([\s\S]*)\1$/.exec(token) ?? [];
  if (!mark?.startsWith('"')) return body;
  return body.replace(/\\(?:(u\w{4}|U\w{8}|x\w{2})|(["\\btnfre]))/g, (_, code?: string, plain = "") =>
    code ? String.fromCodePoint(Number.parseInt(code.slice(1), 16)) : (ESCAPES[plain] ?? plain),
  );
}
