import type { Part, Script, Word } from "./syntax.js";

const MAX_RETRIES = 1000;
const ESCAPES: Readonly<Record<string, string>> = { n: "\n", t: "\t", r: "\r", "\\": "\\", "'": "'", '"': '"' };

/** The backslash escapes of `$'…'` and `printf`. */
export function decodeEscapes(text: string): string {
  return text.replace(/\\(x\p{AHex}{1,2}|u\p{AHex}{1,4}|[0-7]{1,3}|.)/gsu, (whole, code: string) => {
    if (/^[xu]./.test(code)) return String.fromCharCode(Number.parseInt(code.slice(1), 16));
    // A NUL separates the names that xargs reads, as a line break does.
    if (/^[0-7]/.test(code)) return Number(code) === 0 ? "\n" : String.fromCharCode(Number.parseInt(code, 8));
    return ESCAPES[code] ?? whole;
  });
}

/** Without each line break that has a backslash of its own before it. */
export function withoutContinuations(text: string): string {
  return text.replace(/\\./gs, (pair) => (pair === "\\\n" ? "" : pair));
}

/** Reads quotes, escapes and expansions. Throws a `SyntaxError` where bash would. */
export abstract class WordReader {
  protected at = 0;
  private retries = 0;
  protected readonly source: string;

  constructor(source: string) {
    this.source = source;
  }

  /** Reads the commands after an opening parenthesis, and the closing one. */
  protected abstract enclosedScript(): Script;
  protected abstract scriptOf(source: string): Script;
  /** Reads a text in which only expansions are special. */
  protected abstract documentOf(source: string): Word;

  /** `pattern` must be sticky. */
  protected peek(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    return pattern.exec(this.source)?.[0];
  }

  protected take(pattern: RegExp): string | undefined {
    const found = this.peek(pattern);
    this.at += found?.length ?? 0;
    return found;
  }

  protected need(pattern: RegExp, expected: string): string {
    const found = this.take(pattern);
    if (found !== undefined) return found;
    throw new SyntaxError(`expected ${expected} on line ${this.source.slice(0, this.at).split("\n").length}`);
  }

  /** Empty when no word starts here. */
  protected word(): Word {
    const parts: Part[] = [];
    for (;;) {
      const pipe = this.processSubstitution();
      if (pipe) parts.push(pipe);
      // An array, as in a=(1 2), or an extended glob.
      else if (parts.length > 0 && this.take(/(?<=[=?*+@!])\(/y)) parts.push(this.bracketed());
      else if (!this.piece(parts, /[^ \t\n;&|<>()'"\\$`]+/y)) return parts;
    }
  }

  private processSubstitution(): Part | undefined {
    const form = this.take(/[<>]\(/y)?.[0] as "<" | ">" | undefined;
    return form && { kind: "substitution", form, script: this.enclosedScript(), isQuoted: true };
  }

  /** Up to the parenthesis that closes one just read. Only the expansions in it matter. */
  protected bracketed(): Part {
    const operand: Part[] = [];
    for (let depth = 1; depth > 0; ) {
      if (this.take(/(?<=\n[ \t]*|[ \t])# [^\n]*(?=\n)|(?<=\n[ \t]*)#[^\n]*/y)) continue;
      if (!this.piece(operand, /#|[^#()'"\\$`]+/y)) depth += this.need(/[()]/y, '")"') === "(" ? 1 : -1;
    }
    return { kind: "variable", name: "", operator: "", operand, isQuoted: true };
  }

  /** The inside of double quotes, or a whole here-document. */
  protected quoted(isDocument: boolean): Part[] {
    const parts: Part[] = [];
    for (;;) {
      if (this.take(/\\\n/y)) continue;
      const text =
        this.take(isDocument ? /\\[$`\\]/y : /\\[$`\\"]/y)?.slice(1) ??
        this.take(isDocument ? /\\|[^\\$`]+/y : /\\|[^\\$`"]+/y);
      const part = text === undefined ? this.expansion(true) : ({ kind: "text", text, isQuoted: true } as const);
      if (!part) return parts.length > 0 ? parts : [{ kind: "text", text: "", isQuoted: true }];
      parts.push(part);
    }
  }

  /** Adds the next piece of a word, if there is one. `plain` matches a run of ordinary characters. */
  private piece(parts: Part[], plain: RegExp): boolean {
    const add = (text: string, isQuoted: boolean): void => {
      const last = parts.at(-1);
      if (last?.kind !== "text" || last.isQuoted || isQuoted) parts.push({ kind: "text", text, isQuoted });
      else parts[parts.length - 1] = { ...last, text: last.text + text };
    };
    const run = this.take(plain);
    if (run !== undefined) add(run, false);
    else if (this.take(/\\\n/y)) return true;
    else if (this.take(/\\/y)) add(this.take(/./sy) ?? "\\", true);
    else if (this.take(/'/y)) add(this.need(/[^']*'/y, "a closing '").slice(0, -1), true);
    else if (this.take(/\$'/y)) add(decodeEscapes(this.need(/(\\.|[^'\\])*'/sy, "a closing '").slice(0, -1)), true);
    else if (this.take(/\$?"/y)) {
      for (const part of this.quoted(false)) parts.push(part);
      this.need(/"/y, 'a closing "');
    } else {
      const part = this.expansion(false);
      if (!part) return false;
      parts.push(part);
    }
    return true;
  }

  private expansion(isQuoted: boolean): Part | undefined {
    if (this.take(/`/y)) {
      const inner = withoutContinuations(this.need(/(\\.|[^`\\])*`/sy, "a closing `").slice(0, -1));
      const script = this.scriptOf(inner.replace(isQuoted ? /\\([$`\\"])/g : /\\([$`\\])/g, "$1"));
      return { kind: "substitution", form: "$", script, isQuoted };
    }
    if (!this.take(/\$(\\\n)*/y)) return undefined;
    const arithmetic = this.arithmetic();
    if (arithmetic) return arithmetic;
    if (this.take(/\(/y)) return { kind: "substitution", form: "$", script: this.enclosedScript(), isQuoted };
    const isBraced = this.take(/\{/y) !== undefined;
    const name = this.take(isBraced ? /\w+|[@*#?$!-]|/y : /[A-Za-z_]\w*|[\d@*#?$!-]/y);
    if (name === undefined) return { kind: "text", text: "$", isQuoted };
    if (!isBraced)
      return {
        kind: "variable",
        name,
        operator: "",
        operand: [],
        isQuoted,
        isOpenEnded: !isQuoted && /^[a-z_]/i.test(name),
      };
    const operator = withoutContinuations(this.take(/(\\\n)*(:(\\\n)*)?[-=?+]/y) ?? "");
    return { kind: "variable", name, operator, operand: this.operand(isQuoted, operator), isQuoted };
  }

  /** Up to the closing brace. In `"${a:-'$(b)'}"` the single quotes are only text, and `b` runs. */
  private operand(isQuoted: boolean, operator: string): Word {
    const isText = isQuoted && operator !== "";
    const parts: Part[] = [];
    while (!this.take(/\}/y)) {
      const text = isText ? this.take(/'[^']*'|[^}'"\\$`]+/y) : undefined;
      const pipe = isQuoted ? undefined : this.processSubstitution();
      if (text !== undefined) parts.push(...this.documentOf(text));
      else if (pipe) parts.push(pipe);
      else if (isText && this.peek(/\$\{/y)) parts.push(this.expansion(true) as Part);
      else if (!this.piece(parts, /[<>]|[^}<>'"\\$`]+/y)) this.need(/(?!)/y, '"}"');
    }
    return parts;
  }

  /** `((…))`, unless it turns out to be a subshell that starts with another. */
  protected arithmetic(): Part | undefined {
    const start = this.at;
    if (!this.take(/\(\(/y)) return undefined;
    const part = this.bracketed();
    if (this.take(/\)/y)) return part;
    // Nested, each second reading doubles the work.
    if (++this.retries > MAX_RETRIES) throw new RangeError("it has too many parentheses");
    this.at = start;
    return undefined;
  }
}
